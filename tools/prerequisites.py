"""Make sure that `node` or `chromium` is on PATH, for the Makefile: `python -m tools.prerequisites node`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from cntk_nbhelp.environment import installers
from cntk_nbhelp.environment.recipe import EnvironmentPaths

TOOLS = Path(__file__).resolve().parents[1] / "build" / "tools"  # The Makefile puts its bin/ on PATH.
OLDEST_NODE = (20, 19)  # The Lab extension's bundler needs this.
OTHER_NAMES_OF_CHROMIUM = ("chromium-browser", "google-chrome", "google-chrome-stable")


def provide_node() -> None:
    if shutil.which("node") and shutil.which("npm"):
        version = subprocess.check_output(["node", "--version"], text=True)
        if tuple(map(int, re.findall(r"\d+", version))) >= OLDEST_NODE:
            return
    print(f"Installing Node in {TOOLS}", flush=True)
    installers.conda_install(EnvironmentPaths(TOOLS), ["nodejs=22"])


def provide_chromium() -> None:
    if shutil.which("chromium"):
        return
    browser = next(filter(None, map(shutil.which, OTHER_NAMES_OF_CHROMIUM)), None)
    if not browser and _try_debian_package():
        return
    link = TOOLS / "bin" / "chromium"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(browser or _download_with_playwright())


def _try_debian_package() -> bool:
    """Install Debian's Chromium, and return whether that worked.

    It is tried only as root, as in a container. Ubuntu's package is a snap, which does not run there.
    """
    if os.geteuid() != 0 or not shutil.which("apt-get") or "\nID=ubuntu" in Path("/etc/os-release").read_text():
        return False
    print("Installing Debian's Chromium", flush=True)
    subprocess.run(["apt-get", "update", "-qq"])
    install = ["apt-get", "install", "-qq", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]
    quietly = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(install, env=quietly, stdout=subprocess.DEVNULL).returncode == 0


def _download_with_playwright() -> str:
    from playwright.sync_api import sync_playwright

    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(TOOLS / "browsers")
    system_libraries = ["--with-deps"] if os.geteuid() == 0 else []
    if subprocess.run([sys.executable, "-m", "playwright", "install", *system_libraries, "chromium"]).returncode:
        sys.exit("Could not install Chromium. Install it yourself, so that `chromium` is on PATH.")
    with sync_playwright() as playwright:
        return playwright.chromium.executable_path


if __name__ == "__main__":
    {"node": provide_node, "chromium": provide_chromium}[sys.argv[1]]()
