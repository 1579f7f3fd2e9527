"""Builds the stand-in's libraries when they are missing or out of date."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from cuda.pathfinder import find_nvidia_header_directory

SOURCES = Path(__file__).resolve().parent
OUTPUT = SOURCES.parents[1] / "build" / "standin"
OBJECT_CACHE = Path(tempfile.gettempdir()) / f"cudarray-standin-{os.getuid()}"

# Library: (its folder, what it links to). Loading the driver loads the stand-in's NVRTC too, or
# cuda-pathfinder would prefer the one in NVIDIA's wheel.
LIBRARIES = {
    "libstandin.so": ("runtime", ["-lm"]),
    "libnvrtc.so.13": ("nvrtc", ["-l:libstandin.so"]),
    "libcufft.so.12": ("forwarding", []),
    "libcusolver.so.12": ("forwarding", []),
    # cuBLAS's batched factorizations are found in the first library that it links to.
    "libcublas.so.13": ("cublas", ["-l:libcusolver.so.12", "-l:libcufft.so.12"]),
    "libcuda.so.1": ("driver", ["-l:libstandin.so", "-l:libnvrtc.so.13", "-l:libcublas.so.13"]),
    "libcudarray_cub.so": ("cub", ["-l:libcuda.so.1"]),
}


def digest(*folders):
    files = sorted(path for folder in folders for path in (SOURCES / folder).rglob("*.*"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def compiler_flags():
    """The flags for every C file of the stand-in."""
    includes = [find_nvidia_header_directory(name) for name in ("cudart", "nvrtc", "cublas")]
    # Some sets of wheels lack the headers of crt/, which cuBLAS's include.
    includes.append(Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include"))
    compiler = shutil.which("g++")
    if None in includes or compiler is None:
        raise RuntimeError("the stand-in GPU needs g++, and the headers of CUDA and NVRTC")
    paths = {
        "SHIM": SOURCES / "shim",
        "OBJECT_CACHE": OBJECT_CACHE,
        "TOOL_PATH": f"{Path(compiler).parent}:{os.defpath}",
    }
    return [
        *["-std=gnu2x", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", f"-I{SOURCES}"],
        *[f"-isystem{folder}" for folder in includes],
        *[f"-D{name}={json.dumps(str(path), ensure_ascii=False)}" for name, path in paths.items()],
        f"-DFINGERPRINT=0x{digest('shim', 'nvrtc')[:16]}U",
    ]


def link(library, folder, dependencies):
    """Replaces the library by renaming, since other processes may have it loaded."""
    fresh = OUTPUT / f"{library}.new"
    command = [
        *["gcc", "-O2", "-g", "-fPIC", "-shared", "-fcf-protection=none", *compiler_flags()],
        *sorted((SOURCES / folder).glob("*.c")),
        f"-Wl,-soname,{library},-rpath,$ORIGIN,-Bsymbolic,--no-as-needed,--no-undefined",
        *[f"-L{OUTPUT}", *dependencies, "-pthread", "-ldl", "-o", fresh],
    ]
    subprocess.run(command, check=True)
    fresh.replace(OUTPUT / library)


def build():
    OBJECT_CACHE.mkdir(mode=0o700, exist_ok=True)
    if OBJECT_CACHE.lstat().st_uid != os.getuid():
        raise PermissionError(f"{OBJECT_CACHE} holds code to run, and belongs to another user")
    OUTPUT.mkdir(parents=True, exist_ok=True)
    with (OUTPUT / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for library, (folder, dependencies) in LIBRARIES.items():
            stamp = OUTPUT / f"{library}.stamp"
            inputs = [digest(folder, "runtime", "shim"), SOURCES, OBJECT_CACHE]
            wanted = f"{inputs}\n{Path(__file__).read_text()}"
            if not (stamp.exists() and (OUTPUT / library).exists() and stamp.read_text() == wanted):
                link(library, folder, dependencies)
                stamp.write_text(wanted)
