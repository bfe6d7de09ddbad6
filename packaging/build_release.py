#!/usr/bin/env python3
"""Builds a release's archives, MCPB bundle and server.json from its wheels, so that each platform compiles once."""

import argparse
import hashlib
import json
import shutil
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
LICENSE_PATH = PACKAGING_DIRECTORY.parent / "LICENSE"
PROGRAMS = ("assurance", "assurance-mcp", "assure-mcp")


@dataclass(frozen=True)
class Platform:
    wheel_tag_pattern: str
    # The name in MCPB manifests.
    system: str
    architecture: str

    def get_executable_name(self, program: str) -> str:
        return f"{program}.exe" if self.system == "win32" else program


# A bundle selects its executable by operating system alone, so it takes the first platform listed for each.
PLATFORMS = (
    Platform("*linux*_x86_64", "linux", "x64"),
    Platform("*linux*_aarch64", "linux", "arm64"),
    Platform("macosx*_universal2", "darwin", "universal"),
    Platform("win_amd64", "win32", "x64"),
)


def read_manifest(name: str) -> Any:
    return json.loads((PACKAGING_DIRECTORY / name).read_text(encoding="utf-8"))


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def detect_platform(wheel: Path, version: str) -> Platform:
    for platform in PLATFORMS:
        if fnmatch(wheel.name, f"assurance_rs-{version}-py3-none-{platform.wheel_tag_pattern}.whl"):
            return platform
    sys.exit(f"{wheel.name} is not a wheel of assurance-rs {version} for a supported platform")


def extract_programs(wheel: Path, platform: Platform, version: str, programs: tuple[str, ...], directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel) as archive:
        for program in programs:
            path = directory / platform.get_executable_name(program)
            path.write_bytes(archive.read(f"assurance_rs-{version}.data/scripts/{path.name}"))
            path.chmod(0o755)


def build_archive(wheel: Path, platform: Platform, version: str, output_directory: Path) -> None:
    name = f"assurance-{version}-{platform.system}-{platform.architecture}"
    archive_format = "zip" if platform.system == "win32" else "gztar"
    with tempfile.TemporaryDirectory() as staging_directory:
        extract_programs(wheel, platform, version, PROGRAMS, Path(staging_directory, name))
        shutil.copy(LICENSE_PATH, Path(staging_directory, name))
        shutil.make_archive(str(output_directory / name), archive_format, staging_directory, name)


def build_bundle(wheels: dict[Platform, Path], version: str, output_directory: Path) -> Path:
    """The bundle holds only the local server, which sends no data anywhere."""
    systems: list[str] = []
    with tempfile.TemporaryDirectory() as staging_directory:
        bundle_root = Path(staging_directory, "bundle")
        for platform in PLATFORMS:
            if platform in wheels and platform.system not in systems:
                systems.append(platform.system)
                server_directory = bundle_root / "server" / platform.system
                extract_programs(wheels[platform], platform, version, ("assurance-mcp",), server_directory)
        manifest = read_manifest("mcpb-manifest.json") | {"compatibility": {"platforms": systems}}
        write_json(bundle_root / "manifest.json", manifest)
        shutil.copy(LICENSE_PATH, bundle_root)

        bundle = output_directory / f"assurance-mcp-{version}.mcpb"
        # Not `make_archive`: it adds directory entries, which `mcpb unpack` takes for files.
        with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(bundle_root.rglob("*")):
                if path.is_file():
                    archive.write(path, path.relative_to(bundle_root))
    return bundle


def build_registry_entry(bundle: Path, repository: str, version: str) -> Any:
    """Completes server.json. Its namespace, URL and digest are known only at release time."""
    entry = read_manifest("server.json")
    repository_url = f"https://github.com/{repository}"
    entry["name"] = entry["name"].replace("OWNER", repository.partition("/")[0])
    entry["repository"] = {"url": repository_url, "source": "github"}
    entry["packages"].append(
        {
            "registryType": "mcpb",
            "identifier": f"{repository_url}/releases/download/v{version}/{bundle.name}",
            "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
            "transport": {"type": "stdio"},
        }
    )
    return entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", required=True, metavar="OWNER/NAME", help="the GitHub repository")
    parser.add_argument("--tag", required=True, help="the release's tag: v and the version")
    parser.add_argument("--output-directory", required=True, type=Path)
    parser.add_argument("wheels", nargs="+", type=Path)
    arguments = parser.parse_args()

    version = read_manifest("server.json")["version"]
    if arguments.tag != f"v{version}":
        sys.exit(f"--tag is {arguments.tag}, but the manifests have version {version}")
    wheels = {detect_platform(wheel, version): wheel for wheel in arguments.wheels}
    output_directory = arguments.output_directory.resolve()
    output_directory.mkdir(parents=True, exist_ok=True)
    for platform, wheel in wheels.items():
        build_archive(wheel, platform, version, output_directory)
    bundle = build_bundle(wheels, version, output_directory)
    write_json(output_directory / "server.json", build_registry_entry(bundle, arguments.repository, version))


if __name__ == "__main__":
    main()
