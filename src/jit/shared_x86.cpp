// Debian's static asmjit is not position-independent: it reads `stderr` directly, which a shared library may not.
// The shared library is linked with --wrap=stderr, so that it reads this hidden copy instead.
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {
extern std::FILE* __real_stderr;
[[gnu::visibility("hidden")]] std::FILE* __wrap_stderr = __real_stderr;
}
// NOLINTEND(bugprone-reserved-identifier)
