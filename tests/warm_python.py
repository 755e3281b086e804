"""A stand-in for `python -m MODULE` and `python -c CODE` that has imported the large libraries already.

Importing them is most of the time that the manual's examples take. Each program still gets a process of its
own, with its caller's folder, environment and streams, and imports Prosa itself.

    warm_python.py SOCKET              starts the server
    warm_python.py SOCKET ARGUMENTS    runs a program
"""

import gc
import importlib
import marshal
import os
import runpy
import signal
import socket
import sys

LIBRARIES = ("numba", "polars", "pyarrow.parquet", "scipy.stats", "sklearn.ensemble", "lightgbm", "typer")


def ask(address, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))
        return server.recv(1)[0]


def serve(address):
    """Return only in a new process, with the request that it was made for and its caller's streams."""
    listener = socket.create_server(address, family=socket.AF_UNIX)
    print("Listening.", flush=True)
    for library in LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as caller:
            if os.fork():
                continue
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if os.fork():
                caller.send(bytes([os.waitstatus_to_exitcode(os.wait()[1]) % 256]))
                os._exit(0)
            for own, callers in enumerate(socket.recv_fds(caller, 1, 3)[1]):
                os.dup2(callers, own)
                os.close(callers)
            with caller.makefile("rb") as request:
                return marshal.load(request)


def run(arguments, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    switch, program, *sys.argv[1:] = arguments
    if switch == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})


if __name__ == "__main__":
    if sys.argv[2:]:
        sys.exit(ask(sys.argv[1], sys.argv[2:]))
    run(*serve(sys.argv[1]))
