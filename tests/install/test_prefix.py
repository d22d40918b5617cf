"""Upgrades and refusals, on trees of a few files."""

import json
import subprocess

import pytest

from installation import prefix as placing
from installation.licenses import WITHOUT_LIBRARIES, gather_licenses
from installation.manifest import MANIFEST, write_manifest
from installation.toolchain import Refusal
from tests.support.isolation import UNSHARE, needs_namespaces
from tests.support.product import ROOT

PROGRAM, CONFIG = "bin/conformance", "share/conformance/configs/default.json"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path != folder / MANIFEST)
    return {str(path.relative_to(folder)): path.read_text() for path in files}


@pytest.fixture
def install(tmp_path, tmp_path_factory):
    def run(files):
        tree = tmp_path_factory.mktemp("tree")
        write(tree, files)
        write_manifest(tree)
        return placing.install_tree(tree, tmp_path)

    return run


def test_an_upgrade_drops_old_files_and_saves_changed_ones(install, tmp_path):
    install({PROGRAM: "1", CONFIG: "1", "share/conformance/suites/gone/model.onnx": "1"})
    mine = {"share/conformance/configs/mine.json": "mine", f"{CONFIG}.saved-1": "earlier"}
    write(tmp_path, {CONFIG: "edited", **mine})
    new = {PROGRAM: "2", CONFIG: "2"}
    assert install(new) == [tmp_path / f"{CONFIG}.saved-2"]
    assert contents(tmp_path) == {**new, **mine, f"{CONFIG}.saved-2": "edited"}
    assert not (tmp_path / "share/conformance/suites").exists()


def test_an_interrupted_upgrade_can_be_repeated(install, tmp_path, monkeypatch):
    install({PROGRAM: "1", CONFIG: "1"})
    new, write_file = {PROGRAM: "2", "bin/conformance-new": "2", CONFIG: "2"}, placing._write

    def fill_the_disk(path, *rest):
        if path == tmp_path / CONFIG:
            raise OSError("no space left")
        write_file(path, *rest)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(placing, "_write", fill_the_disk)
        install(new)
    assert install(new) == []
    assert contents(tmp_path) == new


@pytest.mark.parametrize("theirs", [PROGRAM, "share/conformance", f"{PROGRAM}/inside"])
def test_the_files_of_others_are_never_overwritten(install, tmp_path, theirs):
    write(tmp_path, {theirs: "theirs"})
    with pytest.raises(Refusal, match="another --prefix"):
        install({PROGRAM: "1", CONFIG: "1"})
    assert contents(tmp_path) == {theirs: "theirs"}
    assert not (tmp_path / MANIFEST).exists()


def test_a_manifest_cannot_name_a_file_outside_the_prefix(install, tmp_path):
    write(tmp_path, {MANIFEST: f"{'0' * 64}  ../elsewhere\n"})
    with pytest.raises(Refusal, match="manifest.sha256:1 is damaged"):
        install({PROGRAM: "1"})


@needs_namespaces
def test_an_unwritable_prefix_is_refused_before_the_build(tmp_path):
    script = 'mount -t tmpfs -o ro none "$1" && "$0" install --prefix "$1/new"'
    command = [*UNSHARE, "sh", "-c", script, ROOT / "dev", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith(f"install: {tmp_path} is not writable")


def test_packaging_fails_without_a_licence(tmp_path):
    for name in (*WITHOUT_LIBRARIES, "libx"):
        record = {"name": name, "version": "1", "license": "MIT", "files": [f"lib/{name}.so"]}
        record["extracted_package_dir"] = str(tmp_path / name)
        write(tmp_path, {f"conda-meta/{name}.json": json.dumps(record)})
    write(tmp_path, {f"{name}/info/licenses/LICENSE": name for name in WITHOUT_LIBRARIES})
    with pytest.raises(Refusal, match="licence text of libx is missing"):
        gather_licenses([tmp_path / "lib/libx.so"], tmp_path, tmp_path / "out")
    with pytest.raises(Refusal, match="stray.so is unknown"):
        gather_licenses([tmp_path / "lib/stray.so"], tmp_path, tmp_path / "out")
