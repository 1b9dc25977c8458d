"""The scp and MLF files that the failing reader was given."""

from typing import List, NamedTuple, Sequence

from cntk_nbhelp.facts.readers import HTK, MLF, Setting, Stream, readers_at_fault
from cntk_nbhelp.files.speech import Utterance, mlf_utterances, state_list
from cntk_nbhelp.ruleapi import ErrorContext, Expr


class Labels(NamedTuple):
    """The one stream of an MLF reader, with its state list."""

    stream: Stream
    state_file: str

    @property
    def states(self) -> List[str]:
        return list(state_list(self.state_file) or ()) if self.state_file else []

    @property
    def utterances(self) -> Sequence[Utterance]:
        return mlf_utterances(self.stream.mlf.text)


def feature_streams(ctx: ErrorContext) -> List[Stream]:
    """Return the HTK streams whose scp file is known."""
    return [stream for reader in readers_at_fault(ctx, HTK) for stream in reader.streams if stream.scp.text]


def label_streams(ctx: ErrorContext) -> List[Labels]:
    """Return the label streams whose MLF is known."""
    readers = (reader for reader in readers_at_fault(ctx, MLF) if len(reader.streams) == 1)
    return [Labels(reader.streams[0], reader.file.text) for reader in readers if reader.streams[0].mlf.text]


def path_at(place: Expr, file: Setting) -> str:
    """Return an expression for a file's path that is valid at another place: as the user wrote it, if that can be."""
    return file.code.text if file.code and file.code.scope == place.scope else repr(file.value)
