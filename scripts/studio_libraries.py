"""Installs Emscripten, and builds the compiler's libraries for WebAssembly from the sources of Debian 12.

Usage: studio_libraries.py FOLDER. It leaves FOLDER/emscripten, and FOLDER/wasm with `include`, `lib` and `licences`.

Only the files that Appell reaches are compiled; studio/libraries lists them. If a link lacks a symbol, add its file
there. To use a changed library, change it in FOLDER/wasm/sources and run this again.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

LISTS = Path(__file__).resolve().parent.parent / "studio" / "libraries"
EMSCRIPTEN = "emscripten=4.0.9"
RELEASE = "bookworm"
PACKAGES = {"gmp": "gmp", "mpfr": "mpfr4", "flint": "flint", "icu": "icu", "pugixml": "pugixml"}
HEADERS_ALONE = ["CLI", "Spectra", "fast_float", "fmt", "nlohmann", "tiny_obj_loader.h", "xxhash.h", "eigen3/Eigen"]
ICU_DATA = ["cnvalias.icu", "ibm-5348_P100-1997.cnv", "nfkc_cf.nrm"]  # Windows-1252, and the folding of names
GMP_FEATURES = """ALLOCA ALLOCA_H ATTRIBUTE_CONST ATTRIBUTE_MALLOC ATTRIBUTE_MODE ATTRIBUTE_NORETURN INTPTR_T INTTYPES_H
DOUBLE_IEEE_LITTLE_ENDIAN LIMB_LITTLE_ENDIAN MEMSET RAISE STDINT_H UINT_LEAST32_T"""
GMP_TABLES = {
    "fac_table.h": "fac 32 0",
    "fib_table.h": "fib header 32 0",
    "fib_table.c": "fib table 32 0",
    "mp_bases.h": "bases header 32 0",
    "mp_bases.c": "bases table 32 0",
    "trialdivtab.h": "trialdivtab 32 8000",
    "jacobitab.h": "jacobitab",
    "perfsqr.h": "psqr 32 0",
}
FLAGS = {
    "gmp": "-O2 -std=gnu11 -DHAVE_CONFIG_H -D__GMP_WITHIN_GMP -I. -Impn/generic",
    "mpfr": "-O1 -std=gnu11 -DHAVE_STDARG -DHAVE_LITTLE_ENDIAN -Isrc",
    "flint": "-O1 -std=gnu11 -I.",
    "icu": "-Os -std=c++17 -fno-exceptions -DU_COMMON_IMPLEMENTATION -DU_ENABLE_DYLOAD=0 -DU_CHARSET_IS_UTF8=1"
    " -DUCONFIG_NO_FILE_IO=1 -DUCONFIG_NO_BREAK_ITERATION=1 -Isource/common",
    "pugixml": "-Os -std=c++17 -DPUGIXML_NO_EXCEPTIONS -fno-exceptions",
}


def run(*words: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def defines(values: dict[str, object]) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


@dataclass
class Toolchain:
    emscripten: Path
    prefix: Path

    def source(self, library: str) -> Path:
        return self.prefix / "sources" / library

    def install_emscripten(self) -> None:
        if (self.emscripten / "bin" / "emcc").exists():
            return
        manager = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if manager is None:
            sys.exit("Emscripten comes from conda-forge: install micromamba, mamba or conda first.")
        print(f"Installing {EMSCRIPTEN} from conda-forge into {self.emscripten}.", flush=True)
        options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
        run(manager, "create", *options, "--prefix", self.emscripten, EMSCRIPTEN)

    def fetch(self) -> None:
        """With an apt of its own, from the system's mirror."""
        mirror = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", f"Release: {RELEASE}")
        if not mirror:
            sys.exit(f"The studio's libraries come from Debian 12 ({RELEASE}), which this system's apt does not offer.")
        apt = self.prefix / "apt"
        (apt / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        (apt / "sources.list").write_text(f"deb-src {mirror.split()[0]} {RELEASE} main\n")
        places = {"Etc::sourcelist": apt / "sources.list", "Etc::sourceparts": "-", "State::lists": apt / "lists"}
        options = [f"-oDir::{key}={place}" for key, place in (places | {"Cache": apt}).items()]
        options += ["-qq", "-oAPT::Sandbox::User="]
        run("apt-get", *options, "update")
        run("apt-get", *options, "source", "--download-only", *PACKAGES.values(), cwd=apt)
        for library, package in PACKAGES.items():
            with tarfile.open(next(apt.glob(f"{package}_*.orig.tar.?z"))) as archive:
                archive.extractall(apt)
                (apt / archive.getnames()[0].split("/")[0]).rename(self.source(library))
        shutil.rmtree(apt)

    def prepare_gmp(self) -> None:
        """What its `configure` would find takes that script two minutes."""
        gmp = self.source("gmp")
        values = {"GMP_LIMB_BITS": "32", "DEFN_LONG_LONG_LIMB": "", "CC": "clang", "CFLAGS": ""}
        header = re.sub(r"@(\w+)@", lambda name: values.get(name[1], "0"), (gmp / "gmp-h.in").read_text())
        (self.prefix / "include" / "gmp.h").write_text(header)
        config: dict[str, object] = {f"HAVE_{name}": 1 for name in GMP_FEATURES.split()}
        config |= {f"SIZEOF_{name}": 4 for name in ("MP_LIMB_T", "UNSIGNED", "UNSIGNED_LONG", "VOID_P")}
        config |= {"SIZEOF_UNSIGNED_SHORT": 2, "WANT_TMP_ALLOCA": 1, "WANT_FFT": 1, "NO_ASM": 1}
        (gmp / "config.h").write_text(defines(config))
        for table, call in GMP_TABLES.items():
            name, *arguments = call.split()
            if not (gmp / f"gen-{name}").exists():
                run("cc", "-w", f"gen-{name}.c", "-lm", "-o", f"gen-{name}", cwd=gmp)
            (gmp / table).write_text(run(gmp / f"gen-{name}", *arguments))

    def prepare_flint(self) -> None:
        flint, mpfr, include = self.source("flint"), self.source("mpfr") / "src", self.prefix / "include"
        shutil.copy(mpfr / "mparam_h.in", mpfr / "mparam.h")
        shutil.copy(mpfr / "mpfr.h", include)
        shutil.copy(flint / "fmpz" / "link" / "fmpz_reentrant.c", flint / "fmpz" / "fmpz.c")
        shutil.copy(flint / "fmpz-conversions-reentrant.in", flint / "fmpz-conversions.h")
        shutil.copy(flint / "fft_tuning32.in", flint / "fft_tuning.h")
        polynomials = (flint / "qadic" / "CPimport.txt").read_text()
        (flint / "CPimport.h").write_text(polynomials.replace(" ", ",").replace("\n", ",\n"))
        off = (
            "USES_TLS",
            "USES_FENV",
            "USES_PTHREAD",
            "USES_BLAS",
            "USES_GC",
            "USES_CPUSET",
            "BIG_ENDIAN",
            "WANT_ASSERT",
        )
        config: dict[str, object] = {f"FLINT_{name}": 0 for name in off}
        (flint / "flint-config.h").write_text(defines(config | {"FLINT_REENTRANT": 1, "FLINT_DLL": ""}))
        (include / "flint").symlink_to(flint)

    def prepare_icu(self) -> None:
        icu = self.source("icu") / "source"
        whole = next((icu / "data" / "in").glob("icudt*l.dat"))
        for item in ICU_DATA:
            run("icupkg", "--extract", item, "--destdir", icu, "--ignore-deps", whole)
        (icu / "items.txt").write_text("\n".join(ICU_DATA) + "\n")
        run("icupkg", "--add", "items.txt", "--sourcedir", ".", "new", whole.name, cwd=icu)
        numbers = ",".join(map(str, (icu / whole.name).read_bytes()))
        symbol = whole.stem.removesuffix("l") + "_dat"
        (icu / "data.cpp").write_text(
            f'extern "C" {{ alignas(16) extern const unsigned char {symbol}[] = {{{numbers}}}; }}\n'
        )
        (self.prefix / "include" / "unicode").symlink_to(icu / "common" / "unicode")

    def prepare(self) -> None:
        shutil.rmtree(self.prefix, ignore_errors=True)
        for folder in ("sources", "include", "lib", "objects"):
            (self.prefix / folder).mkdir(parents=True)
        self.fetch()
        self.prepare_gmp()
        self.prepare_flint()
        self.prepare_icu()
        (self.prefix / "prepared").touch()

    def link_headers(self) -> None:
        """One by one, since Emscripten must not see the system's C library."""
        headers = [Path("/usr/include") / name for name in HEADERS_ALONE]
        for header in [*headers, *self.source("pugixml").glob("src/*.hpp")]:
            if not (link := self.prefix / "include" / header.name).is_symlink():
                link.symlink_to(header)

    def compile(self, library: str, name: str) -> Path:
        """A name is a path, or for one of GMP's files of several functions `path:function`."""
        path, _, function = name.partition(":")
        source = self.source(library) / path
        result = self.prefix / "objects" / (re.sub(r"\W", "-", f"{library}/{name}") + ".o")
        if not result.exists() or result.stat().st_mtime < source.stat().st_mtime:
            system = next(self.emscripten.glob("lib/emscripten*/cache/sysroot"))
            words = ["--target=wasm32-unknown-emscripten", f"--sysroot={system}", f"-I{self.prefix / 'include'}", "-w"]
            words += ["-isystem", f"{system}/include/compat", f"-DOPERATION_{function or source.stem}"]
            clang = self.emscripten / "bin" / "clang"
            run(clang, *words, *FLAGS[library].split(), "-c", path, "-o", result, cwd=self.source(library))
        return result

    def build(self, library: str) -> None:
        names = []
        for line in (LISTS / f"{library}.txt").read_text().splitlines():
            folder, *files = line.split()
            names += [f"{folder}/{file}" for file in files]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(lambda name: self.compile(library, name), names))
        archive = self.prefix / "lib" / f"lib{library}.a"
        if not archive.exists() or any(each.stat().st_mtime > archive.stat().st_mtime for each in objects):
            archive.unlink(missing_ok=True)
            run(self.emscripten / "bin" / "llvm-ar", "qcs", archive, *objects)


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    tools = Toolchain(folder / "emscripten", folder / "wasm")
    tools.install_emscripten()
    if not (tools.prefix / "prepared").exists():
        print(f"Building {', '.join(PACKAGES)} for WebAssembly in {tools.prefix}.", flush=True)
        tools.prepare()
    tools.link_headers()
    for library in PACKAGES:
        tools.build(library)


if __name__ == "__main__":
    main()
