"""List the kernels that `extract` and `score` call by default: python -m recipes.usual_kernels"""

import sys
from pathlib import Path

import prosa
from prosa_kernels import usual
from prosa_kernels.jit import Kernel

SAMPLES = Path(__file__).parents[1] / "data" / "samples"


def called_kernels() -> dict[str, int]:
    """The entry of each kernel that this process has called, with the size of its machine code."""
    prosa.extract(SAMPLES / "class", workers=1)
    prosa.score("difficulty-en", SAMPLES / "class", workers=1)
    modules = [module for name, module in sys.modules.items() if name.startswith("prosa_kernels.")]
    kernels = {value for module in modules for value in vars(module).values() if isinstance(value, Kernel)}
    return {
        usual.entry(kernel, signature): len(kernel.cache.load(kernel.cache.name_for(signature)) or b"")
        for kernel in kernels
        for signature in kernel.versions
    }


if __name__ == "__main__":
    sizes = called_kernels()
    lines = sorted(sizes, key=lambda line: (-sizes[line].bit_length(), line))
    usual.LIST.write_text("".join(f"{line}\n" for line in lines), "utf-8")
