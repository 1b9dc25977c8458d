"""Read the mirror of conda-forge and the proxies that the user has set up for conda or mamba."""

import os
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

from . import SetupError

CHANNEL = "conda-forge"


class ChannelSettings(NamedTuple):
    channel: str  # This is a name, or a mirror's address.
    proxies: Dict[str, str]  # These are by scheme.


def read() -> ChannelSettings:
    settings: Dict[str, Any] = {}
    for file in filter(os.path.isfile, _files()):
        for key, value in _settings_in(file).items():
            earlier = settings.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = {**earlier, **value}
            settings[key] = value
    proxies = _table(settings, "proxy_servers")
    return ChannelSettings(
        channel=os.path.expandvars(_channel(settings)),
        proxies={
            scheme: os.path.expandvars(str(proxies[scheme])) for scheme in ("http", "https") if proxies.get(scheme)
        },
    )


def _files() -> List[Path]:
    """Return the places of conda's settings. A later one overrides an earlier one."""
    home = Path.home()
    folders = [Path("C:/ProgramData/conda" if os.name == "nt" else "/etc/conda")]
    if os.environ.get("CONDA_EXE"):
        folders.append(Path(os.environ["CONDA_EXE"]).parent.parent)
    folders += [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "conda"), home / ".conda", home]
    if os.environ.get("CONDA_PREFIX"):
        folders.append(Path(os.environ["CONDA_PREFIX"]))
    named = [Path(os.environ[name]) for name in ("CONDARC", "MAMBARC") if os.environ.get(name)]
    return [folder / name for folder in folders for name in (".condarc", "condarc", ".mambarc")] + named


def _settings_in(file: Path) -> Dict[str, Any]:
    import yaml  # It is imported late, so that `setup` can say what it lacks.

    try:
        # Text pasted from a web page may hold no-break spaces.
        settings = yaml.safe_load(file.read_bytes().replace("\xa0".encode(), b" ")) or {}
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise SetupError(f"{file}, which may name your conda mirror, is not valid YAML{where}.") from None
    if not isinstance(settings, dict):
        raise SetupError(f"{file}, which may name your conda mirror, does not hold `name: value` settings.")
    return settings


def _channel(settings: Dict[str, Any]) -> str:
    listed = [*_list(_table(settings, "mirrored_channels"), CHANNEL)]
    listed += [url for url in _list(settings, "channels") if "://" in url and url.rstrip("/").endswith(f"/{CHANNEL}")]
    if listed:
        return listed[0]
    server = (
        _table(settings, "custom_channels").get(CHANNEL)
        or os.environ.get("CONDA_CHANNEL_ALIAS")
        or settings.get("channel_alias")
    )
    return f"{str(server).rstrip('/')}/{CHANNEL}" if server else CHANNEL


def _table(settings: Dict[str, Any], key: str) -> Dict[str, Any]:
    value = settings.get(key)
    return value if isinstance(value, dict) else {}


def _list(settings: Dict[str, Any], key: str) -> List[str]:
    value = settings.get(key)
    return [str(item) for item in value] if isinstance(value, list) else []
