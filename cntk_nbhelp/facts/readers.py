"""The readers that the user has declared: deserializers, their files and their StreamDefs.

A MinibatchSource does not show what it was built from, so that is traced through the code that made it.
"""

from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.diagnosis import Excerpt
from cntk_nbhelp.live.objects import is_a, is_cntk
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.semantic.containers import written_items, written_pairs
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.loops import Round, rounds_of
from cntk_nbhelp.semantic.roles import MINIBATCH_SOURCE
from cntk_nbhelp.semantic.texts import as_text
from cntk_nbhelp.semantic.uses import runs_of

CTF, CBF = "cntk.io.CTFDeserializer", "cntk.io.CBFDeserializer"
HTK, MLF, LATTICE = "cntk.io.HTKFeatureDeserializer", "cntk.io.HTKMLFDeserializer", "cntk.io.LatticeDeserializer"
IMAGE, BASE64 = "cntk.io.ImageDeserializer", "cntk.io.Base64ImageDeserializer"
DESERIALIZERS = (CTF, CBF, HTK, MLF, LATTICE, IMAGE, BASE64)
FILE_PARAMETERS = ("filename", "label_mapping_file", "lattice_index_file")
STREAM_DEF = "cntk.io.StreamDef"
SOURCES = ("MinibatchSource", "UserMinibatchSource")  # These are class names, for `is_cntk`.

MAX_READERS = 20

_STREAM_PARAMETERS = ("field", "shape", "is_sparse", "context", "scp", "mlf")
_RECORD_KEYS = {"field": "stream_alias", "shape": "dim"}


class Setting(NamedTuple):
    """An argument of a reader. Its value is None if it was left out, UNKNOWN if unreadable, and a str for a path."""

    value: Any = None
    code: Optional[Expr] = None

    @property
    def text(self) -> str:
        """Return the value if it is a str, or else an empty one."""
        return self.value if type(self.value) is str else ""

    @property
    def origin(self) -> Optional[Expr]:
        return self.code and self.code.origin


class Stream(NamedTuple):
    name: str  # This is its keyword in `StreamDefs`.
    call: Optional[Expr]  # This is the `StreamDef(...)`.
    field: Setting
    shape: Setting
    is_sparse: Setting
    context: Setting = Setting()
    scp: Setting = Setting()
    mlf: Setting = Setting()

    @property
    def field_read(self) -> str:
        """Return the field that it reads in a CTF file, or "" if unknown. An empty `field` stands for its own name."""
        return "" if self.field.value is UNKNOWN else self.field.text or self.name

    def excerpt(self, label: str) -> Optional[Excerpt]:
        return self.call.excerpt(label) if self.call else None


class Reader(NamedTuple):
    """A deserializer, as the user declared it."""

    kind: str  # This is one of DESERIALIZERS.
    call: Expr
    file: Setting  # For MLF, this is the state list.
    streams: List[Stream]

    @property
    def files(self) -> List[Setting]:
        """Return its own file, and its streams' scp and MLF files."""
        named = [self.file, *(setting for stream in self.streams for setting in (stream.scp, stream.mlf))]
        return [setting for setting in named if setting.text]


def readers_at_fault(ctx: ErrorContext, *kinds: str) -> List[Reader]:
    """Return the readers of the source that the failing call builds or uses; if that cannot be told, all of them."""
    found = readers_of(failing_source_call(ctx), ctx)
    return [reader for reader in found if not kinds or reader.kind in kinds] or all_readers(ctx, *kinds)


def failing_source_call(ctx: ErrorContext) -> Optional[Expr]:
    """Return the `MinibatchSource(...)` that failed, or that made the source which the failing call was given."""
    passed = (argument.code for argument in ctx.arguments if is_cntk(argument.value, *SOURCES))
    return ctx.failing_call(MINIBATCH_SOURCE) or source_call(next(passed, None), ctx)


def source_call(source: Optional[Expr], ctx: Context) -> Optional[Expr]:
    """Return the `MinibatchSource(...)` behind an expression."""
    origin = source and source.origin
    if source and origin and not origin.is_call_of(MINIBATCH_SOURCE) and source.is_cntk():
        origin = ctx.origin_of(source.value)
    return origin if origin and origin.is_call_of(MINIBATCH_SOURCE) else None


def readers_of(source: Optional[Expr], ctx: Context) -> List[Reader]:
    """Return the readers of a `MinibatchSource(...)` call, in order."""
    given = source and source["deserializers"]
    calls = [item.origin for item in written_items(given) or [given]] if given else []
    return [_reader(call, ctx) for call in calls if call.is_call_of(*DESERIALIZERS)]


def all_readers(ctx: Context, *kinds: str) -> List[Reader]:
    """Return the readers, latest first. One that is made in a function counts once for each call of the function."""
    calls = [made for call in ctx.calls(*(kinds or DESERIALIZERS)) for made in runs_of(call)]
    return [_reader(call, ctx) for call in calls[:MAX_READERS]]


def streams_of(definitions: Optional[Expr], ctx: Context, live: Any = UNKNOWN) -> Iterator[Stream]:
    """Yield the streams of a `StreamDefs(...)` or a dict. `live` is its value, if that is at hand."""
    live = ctx.value(definitions) if live is UNKNOWN else live
    written = _written_streams(definitions) if definitions else {}
    records = dict.items(live) if is_a(live, dict) else [(name, UNKNOWN) for name in written]
    for name, record in records:
        call, loop_round = written.get(name, (None, None))
        call = call if call and call.is_call_of(STREAM_DEF) else None
        if type(name) is str and (call or is_cntk(record, "Record")):
            options = (_option(each, _in_round(call and call[each], loop_round), record) for each in _STREAM_PARAMETERS)
            yield Stream(name, call, *options)


def _setting(code: Optional[Expr]) -> Setting:
    return Setting(as_text(code.value) or code.value, code) if code else Setting()


def _reader(call: Expr, ctx: Context) -> Reader:
    file = next(filter(None, (call[name] for name in FILE_PARAMETERS)), None)
    return Reader(call.target, call, _setting(file), list(streams_of(call["streams"], ctx)))


def _written_streams(definitions: Expr) -> Dict[Optional[str], Tuple[Optional[Expr], Optional[Round]]]:
    """Return each name with its definition, and with its round if a loop makes it."""
    found: Dict[Optional[str], Tuple[Optional[Expr], Optional[Round]]] = {}
    origin = definitions.origin
    pairs = written_pairs(origin)
    if origin.kind == "comprehension" and len(origin.children) == 3:
        pairs.append((origin.children[0], origin.children[1]))
    for key, value in pairs:
        rounds: List[Optional[Round]] = [*rounds_of(key.enclosing_loop)]
        found.update({_setting(_in_round(key, each)).text: (value.origin, each) for each in rounds or [None]})
    found.update({name: (value.origin, None) for name, value in origin.keywords.items()})
    for unpacked in origin.starred("**"):
        found.update(_written_streams(unpacked))
    return found


def _in_round(code: Optional[Expr], loop_round: Optional[Round]) -> Optional[Expr]:
    """Return what the code stands for in one round of a loop, or else the code itself."""
    return (code and loop_round and loop_round.stands_for(code)) or code


def _option(parameter: str, code: Optional[Expr], record: Any) -> Setting:
    """Return one argument of a StreamDef, with its value from the live record if there is one."""
    if parameter == "mlf" and code and len(code.origin.items) == 1:
        return _setting(code.origin.items[0])
    if not is_cntk(record, "Record"):
        return _setting(code)
    value = dict.get(record, _RECORD_KEYS.get(parameter, parameter))
    return Setting(as_text(value) or value, code)
