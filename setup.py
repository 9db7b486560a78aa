"""Maps the source folders to their import names and builds the Cython kernels.

ARCWISE_CHECKED=1 builds them with bounds checks, and ARCWISE_SANITIZE=1 with AddressSanitizer as well.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CORE = Path("csrc/arcwise/_core")
SANITIZE = os.environ.get("ARCWISE_SANITIZE") == "1"
CHECKED = SANITIZE or os.environ.get("ARCWISE_CHECKED") == "1"
SANITIZER = ["-fsanitize=address"] if SANITIZE else []
OPTIMIZATION = ["-O1", "-g1", "-fno-omit-frame-pointer"] if SANITIZE else ["-O3", "-g0"]
# Cython's memoryview support is compiled once here instead of into every kernel.
SHARED_UTILITY = "arcwise._core._cyutility"


def kernel(source: Path) -> Extension:
    return Extension(
        f"arcwise._core.{source.parent.name}.{source.stem}",
        [str(source)],
        language="c++",
        include_dirs=[str(CORE)],
        depends=[str(header) for header in CORE.glob("*/*.h")],
        define_macros=[("_GLIBCXX_ASSERTIONS", "1")] if CHECKED else [],
        # Fused multiply-add rounds differently, and models must not depend on the CPU.
        extra_compile_args=["-std=c++17", *OPTIMIZATION, *SANITIZER, "-ffp-contract=off"],
        extra_link_args=SANITIZER,
    )


setup(
    package_dir={"arcwise": "parsers", "arcwise.cli": "cli", "arcwise.configs": "configs", "arcwise._core": str(CORE)},
    packages=[
        "arcwise",
        "arcwise.cli",
        "arcwise.configs",
        "arcwise._core",
        *(f"arcwise._core.{name}" for name in find_packages(str(CORE))),
        *(f"arcwise.{name}" for name in find_packages("parsers")),
    ],
    package_data={"": ["*.pyx", "*.pxd", "*.pyi", "*.h", "*.yaml", "*/*.yaml", "*.txt", "py.typed"]},
    ext_modules=cythonize(
        [
            Extension(SHARED_UTILITY, [], extra_compile_args=["-O2", "-g0"]),
            *map(kernel, sorted(CORE.glob("*/*.pyx"))),
        ],
        include_path=["csrc"],
        build_dir="build/checked" if CHECKED else "build/cython",
        shared_utility_qualified_name=SHARED_UTILITY,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
