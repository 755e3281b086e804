"""numba's compiler, cut down to what kernels need, because users wait for it on their first run.

`inference` finds a function's types, `lowering` writes its LLVM code, `values` and `calls` pass its
arguments, `entry` lets Python call it, and `linking` makes and loads its machine code.
"""
