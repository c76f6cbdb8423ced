"""The .deb and the portable .tar.gz, as CPack makes them."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, Program

RUNTIMES = r"lib(c|m|dl|pthread|stdc\+\+|gcc_s)\.so.*|ld-linux.*"


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    """By CPack generator."""
    directory = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", directory)
    [deb], [archive] = directory.glob("gpuworth*.deb"), directory.glob("gpuworth*.tar.gz")
    return {"DEB": deb, "TGZ": archive}


def test_the_deb_holds_what_a_desktop_needs(packages: dict[str, Path], gpuworth: Program, tmp_path: Path) -> None:
    package = packages["DEB"]
    assert {"libsdl2-2.0-0", "libegl1"} <= set(re.split("[ ,\n]", output_of("dpkg-deb", "--field", package, "Depends")))
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    assert "oclgrind" in output_of("dpkg-deb", "--field", package, "Recommends")
    assert not re.search("oclgrind|llvm", output_of("dpkg-deb", "--field", package, "Depends"))
    if (BUILD / "gpuworth-tracer.so").exists():
        installed = Program("gpuworth", tmp_path)
        installed.path = tmp_path / "root/usr/bin/gpuworth"
        assert "sectors" in installed("explain", "add", "--method", "opencl/naive")[0]
    share = tmp_path / "root/usr/share"
    assert "Icon=gpuworth" in (share / "applications/gpuworth.desktop").read_text()
    assert (share / "icons/hicolor/scalable/apps/gpuworth.svg").exists()
    manual = gzip.decompress((share / "man/man1/gpuworth.1.gz").read_bytes()).decode()
    commands = re.findall(r"^  ([a-z]+)  ", gpuworth("--help")[0], re.M)
    assert "bench" in commands and r"\-\-cold" in manual
    assert all(f".SH gpuworth {command}\n" in manual for command in commands if command != "gpuworth")


def test_the_archive_carries_its_libraries(packages: dict[str, Path], gpuworth: Program, tmp_path: Path) -> None:
    home = tmp_path / "any where"
    home.mkdir()
    output_of("tar", "-xf", packages["TGZ"], "-C", home, "--strip-components=1")
    gpuworth.path = home / "bin/gpuworth"
    carried = {path.name: path for path in home.glob("lib*/**/gpuworth/*.so*")}
    for file in (gpuworth.path, *carried.values()):
        needed = output_of("patchelf", "--print-needed", file).split()
        assert all(name in carried or re.fullmatch(RUNTIMES, name) for name in needed), file
    assert re.search(f"libSDL2.* => {re.escape(str(home))}/", output_of("ldd", gpuworth.path))
    for method in ("cpu/tuned", "gl/naive"):
        assert gpuworth.results("run", "add", "--size", 9, "--method", method)[0]["status"] == "ok"


def extract_package(package: Path, root: Path) -> Path:
    root.mkdir()
    if package.suffix == ".deb":
        output_of("dpkg-deb", "--extract", package, root)
    else:
        output_of("tar", "-xf", package, "-C", root)
    return root


@pytest.mark.parametrize("generator", ["DEB", "TGZ"])
def test_packages_run_on_an_older_libstdcxx(
    packages: dict[str, Path], gpuworth: Program, tmp_path: Path, generator: str
) -> None:
    root = extract_package(packages[generator], tmp_path / "root")
    [gpuworth.path] = root.glob("*/bin/gpuworth")
    [library] = root.glob("**/libgpuworth.so.*.*.*")
    for binary in (gpuworth.path, library):
        assert not re.search("GLIBCXX_|CXXABI_", output_of("readelf", "--version-info", binary))

    # The distribution's own libstdc++, which is older than the compiler's wherever GCC 16 was added to it.
    [host_runtime] = re.findall(r"^/.*/libstdc\+\+\.so\.6\.[\d.]+$", output_of("dpkg", "-L", "libstdc++6"), re.M)
    (tmp_path / "libstdc++.so.6").symlink_to(host_runtime)
    gpuworth.environment["LD_LIBRARY_PATH"] = os.fspath(tmp_path)
    for method in ("cpu/tuned", "opencl/naive", "gl/naive"):
        assert gpuworth.results("run", "add", "--size", 9, "--method", method)[0]["status"] == "ok"
    # This error is thrown by a shared library that uses the host's libstdc++.
    (tmp_path / "talk.toml").write_text("[[scene]\n")
    assert "talk.toml:1" in gpuworth.refusal("present", "talk.toml")


@pytest.mark.parametrize("generator", ["DEB", "TGZ"])
def test_the_manuals_plugin_works_with_the_distributions_compiler(
    packages: dict[str, Path], gpuworth: Program, tmp_path: Path, generator: str
) -> None:
    root = extract_package(packages[generator], tmp_path / "root")
    [gpuworth.path] = root.glob("*/bin/gpuworth")
    prefix = gpuworth.path.parents[1]
    plugin = tmp_path / "mine.cpp"
    manual = (prefix / "share/doc/gpuworth/docs/plugins.md").read_text()
    plugin.write_text(re.findall(r"```cpp\n(.*?)```", manual, re.S)[0])
    gpuworth.environment |= {"CXX": "/usr/bin/g++ -O0", "XDG_CACHE_HOME": os.fspath(tmp_path / "cache")}
    if generator == "DEB":  # The installed headers, instead of the program's own copies.
        library = tmp_path / "mine.so"
        output_of("/usr/bin/g++", "-std=c++20", "-fPIC", "-shared", "-I", prefix / "include", plugin, "-o", library)
        plugin = library
    for method in ("cpu/tuned", "gl/tuned"):
        [row] = gpuworth.results("run", "row_max", "--size", "33x65", "--plugin", plugin, "--method", method)
        assert row["status"] == "ok"
