#include "flexible/cache.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>

#include "appell/files.h"
#include "system/output.h"

namespace appell::flexible {
namespace {

namespace fs = std::filesystem;

/// Raise it with any change to what a reduction computes, or to how it is stored.
constexpr int format_version = 2;
constexpr std::size_t digest_size = 32;
constexpr std::string_view extension = ".solid";
constexpr fs::perms of_others = fs::perms::group_all | fs::perms::others_all;

std::string digest(std::string_view bytes, std::string_view salt = {}) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), XXH3_64bits(salt.data(), salt.size()));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

template <class T, class... Kinds>
concept OneOf = (std::same_as<std::remove_const_t<T>, Kinds> || ...);

/// Writing and reading both go through this, so they agree. A member added to a struct stops it from compiling.
template <class Archive, class T>
void members(Archive& archive, T& thing) {
  if constexpr (OneOf<T, ReducedSolid>) {
    auto& [volume, com, moments, inertia, stiffnesses, turns, truncation, faces, tractions, pressures, points, fields] =
        thing;
    archive(volume, com, moments, inertia, stiffnesses, turns, truncation, faces, tractions, pressures, points, fields);
  } else if constexpr (OneOf<T, SolidTask>) {
    auto& [poisson, root, modes, faces, tractions, pressures, points] = thing;
    archive(poisson, root, modes, faces, tractions, pressures, points);
  } else if constexpr (OneOf<T, model::Fields>) {
    auto& [a, b, c, d, e, f] = thing;
    archive(a, b, c, d, e, f);
  } else if constexpr (OneOf<T, Quadratic, Inertia, ReducedSolid::Pressure>) {
    auto& [a, b, c] = thing;
    archive(a, b, c);
  } else if constexpr (OneOf<T, Cell, Truncation, ReducedSolid::Face, ReducedSolid::Traction>) {
    auto& [a, b] = thing;
    archive(a, b);
  } else {
    for (auto& item : thing) archive(item);
  }
}

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;
template <class T>
concept List = requires(T list) {
  list.resize(0);
};

struct Encoder {
  template <class... Things>
  void operator()(const Things&... things) {
    (put(things), ...);
  }

  template <class T>
  void put(const T& thing) {
    if constexpr (Plain<T>) {
      bytes.append(reinterpret_cast<const char*>(&thing), sizeof thing);
    } else {
      if constexpr (List<T>) put(std::uint64_t{thing.size()});
      members(*this, thing);
    }
  }
  void put(const std::shared_ptr<const model::Fields>& fields) { put(*fields); }

  std::string bytes;
};

struct Decoder {
  template <class... Things>
  void operator()(Things&... things) {
    (get(things), ...);
  }

  template <class T>
  void get(T& thing) {
    if constexpr (Plain<T>) {
      sound = sound && bytes.size() >= sizeof thing;
      if (!sound) return;
      bytes.copy(reinterpret_cast<char*>(&thing), sizeof thing);
      bytes.remove_prefix(sizeof thing);
    } else {
      if constexpr (List<T>) {
        std::uint64_t size = 0;
        get(size);
        sound = sound && size <= bytes.size();
        thing.resize(sound ? size : 0);
      }
      members(*this, thing);
    }
  }
  void get(std::shared_ptr<const model::Fields>& fields) {
    const auto read = std::make_shared<model::Fields>();
    get(*read);
    fields = read;
  }

  std::string_view bytes;
  bool sound = true;
};

fs::path file_of(const Cache& cache, const std::string& stem) { return cache.folder / (stem + std::string(extension)); }

/// A reduction tells the shape of a part, so only its owner may read it. Returns whether the folder is now so.
bool make_private(const Cache& cache) {
  std::error_code failure, ignored;
  const fs::file_status status = fs::status(cache.folder, failure);
  if (!fs::is_directory(status)) return false;
  if ((status.permissions() & of_others) == fs::perms::none) return true;
  for (fs::directory_iterator file(cache.folder, failure), end; !failure && file != end; file.increment(failure)) {
    if (file->path().extension() == extension)
      fs::permissions(file->path(), of_others, fs::perm_options::remove, ignored);
  }
  fs::permissions(cache.folder, of_others, fs::perm_options::remove, failure);
  return !failure;
}

void prune(const Cache& cache) {
  std::error_code failure, ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator file(cache.folder, failure), end; !failure && file != end; file.increment(failure)) {
    if (file->path().extension() == extension && file->is_regular_file(ignored))
      files.emplace_back(file->last_write_time(ignored), file->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t bytes = 0;
  for (int k = 0; k < std::ssize(files); ++k) {
    const std::uintmax_t size = fs::file_size(files[k].second, failure);
    if (!failure) bytes += size;
    if (k >= cache.max_files || bytes > cache.max_bytes) fs::remove(files[k].second, ignored);
  }
}

}  // namespace

std::string cache_key(const Mesh& mesh, const SolidTask& task) {
  Encoder writer;
  writer(format_version, std::string(APPELL_VERSION), mesh.nodes, mesh.cells, mesh.boundary, task,
         mesh.sets.at(task.root).nodes);
  for (const auto* names : {&task.faces, &task.tractions, &task.pressures}) {
    for (const std::string& name : *names) writer(mesh.sets.at(name).nodes, mesh.sets.at(name).facets);
  }
  return digest(writer.bytes);
}

std::optional<ReducedSolid> decode_reduction(std::string_view bytes) {
  Decoder reader{bytes};
  ReducedSolid solid;
  reader(solid);
  if (!reader.sound || !reader.bytes.empty()) return std::nullopt;
  return solid;
}

std::optional<Cache> Cache::of_user() {
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "appell"}, std::pair{"HOME", ".cache/appell"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && fs::path(value).is_absolute()) return Cache{fs::path(value) / below};
  }
  return std::nullopt;
}

// A file is a checksum, which covers its key too, and then the reduction.
std::optional<ReducedSolid> Cache::load(const std::string& key) const {
  make_private(*this);
  const fs::path file = file_of(*this, key);
  std::string bytes;
  try {
    bytes = read_from_disk(
                {file.string(), "a reduction", static_cast<std::size_t>(std::min<std::uintmax_t>(max_bytes, SIZE_MAX))})
                .value_or("");
  } catch (const Error&) {
    return std::nullopt;
  }
  if (bytes.size() < digest_size) return std::nullopt;
  const std::string_view stored = std::string_view(bytes).substr(digest_size);
  if (!bytes.starts_with(digest(stored, key))) return std::nullopt;
  std::optional<ReducedSolid> solid = decode_reduction(stored);
  if (std::error_code ignored; solid) fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return solid;
}

void Cache::store(const std::string& key, const ReducedSolid& solid) const {
  Encoder writer;
  writer(solid);
  if (digest_size + writer.bytes.size() > max_bytes) return;
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (!make_private(*this)) return;
  try {
    system::Output file(file_of(*this, key).string(), fs::perms::owner_read | fs::perms::owner_write);
    file.stage(digest(writer.bytes, key));
    file.write_whole(writer.bytes);
  } catch (const Error&) {
    return;  // the cache only ever saves time
  }
  prune(*this);
}

}  // namespace appell::flexible
