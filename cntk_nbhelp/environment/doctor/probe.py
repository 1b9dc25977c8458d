"""The Python under examination, which may be 2.7 and may lack this package, runs this as a script.

It prints one marked line of JSON for each thing it learns, so that what it printed before a crash still counts.
"""

import importlib
import json
import platform
import struct
import sys
import sysconfig

MARK = "cntk-nbhelp-probe "
# CNTK comes first, as it would for the user; if it fails, what it needs is tried too. Its sample installer imports pip.
MODULES = ("cntk", "numpy", "scipy.sparse", "pip")


def print_fact(name, value):  # type: ignore[no-untyped-def]
    sys.stdout.write("\n" + MARK + json.dumps([name, value]) + "\n")
    sys.stdout.flush()


def describe_interpreter():  # type: ignore[no-untyped-def]
    stack = None
    if sys.platform != "win32":
        import resource

        stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    print_fact("executable", sys.executable)
    print_fact("version", platform.python_version())
    print_fact("bits", struct.calcsize("P") * 8)
    print_fact("path", sys.path[1:])
    print_fact("prefixes", [sys.prefix, getattr(sys, "base_prefix", sys.prefix)])
    print_fact("library_folder", sysconfig.get_config_var("LIBDIR") or "")
    print_fact("stack_bytes", stack if stack and stack > 0 else None)


def try_imports(path, count_gpus):  # type: ignore[no-untyped-def]
    sys.path[:] = path
    for module in MODULES:
        print_fact("step", "import " + module)
        try:
            importlib.import_module(module)
        except Exception as error:
            print_fact(module, [type(error).__name__, str(error)])
    if count_gpus and "cntk" in sys.modules:
        print_fact("step", "cntk.all_devices()")
        device = sys.modules["cntk"].device
        print_fact("gpus", len(device.all_devices()) - 1)  # The last is the CPU.
    print_fact("step", "")


if __name__ == "__main__":
    if sys.argv[1:]:
        try_imports(*json.loads(sys.argv[1]))
    else:
        describe_interpreter()
