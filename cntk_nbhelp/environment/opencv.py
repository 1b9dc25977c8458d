"""Make the OpenCV in CNTK's Linux wheels use libpng 1.6, since neither conda-forge nor current systems have 1.2.

The functions that it calls are the same in both, but for one thing. On a damaged image, 1.2 jumps back to the
`setjmp` buffer at the start of its structure, and 1.6 aborts the process unless it was given an error function. So
the decoder is made to pass `longjmp` as that function, which libpng calls with that very structure.
"""

import hashlib
import struct
from pathlib import Path
from typing import Dict, NamedTuple

LIBRARY = "libopencv_imgcodecs.so.3.1"


class _Offsets(NamedTuple):
    version: int  # OpenCV says here which version of libpng it was compiled with.
    decoder: int  # `PngDecoder::readHeader` clears the arguments of `png_create_read_struct` here.
    library_name: int = 0xD040
    symbol_version: int = 0xE006
    symbol_version_hash: int = 0xE8F8
    longjmp: int = 0x1E700
    png_create_read_struct: int = 0x1E9C0


# These are keyed by SHA-256, so that only these very files are ever changed.
_BUILDS = {
    "c61d610483be6a5dc3c2e48db6058bcc62fb84c97d305c6c446b6669566f9fca": _Offsets(0x1BA3BF, 0x39920),  # CNTK 2.7
    "fffa27bef107528d6dd8cf47e29c066330868bca58f7cf957acaed2f2fe838d0": _Offsets(0x1BA3BF, 0x39920),  # CNTK 2.6
    "def193b13a64f0e06af55ab9a6cf8ae57f664d68b29273365ba126fcf785ffa8": _Offsets(0x1BA48F, 0x3F8A0),  # CNTK 2.5.1
}


def use_libpng16(folder: Path) -> None:
    """Change the library in the folder, unless it has been changed or is not one of the known builds."""
    file = folder / LIBRARY
    if not file.is_file():
        return
    content = bytearray(file.read_bytes())
    offsets = _BUILDS.get(hashlib.sha256(content).hexdigest())
    if offsets is None:
        return
    for offset, new in _changes(offsets).items():
        content[offset : offset + len(new)] = new
    draft = folder / f"{LIBRARY}.new"
    draft.write_bytes(content)
    draft.replace(file)


def _changes(at: _Offsets) -> Dict[int, bytes]:
    """Return the bytes to write, by their offset in the file."""
    # The room comes from a test for a null structure, which the code that follows makes again.
    decoder = [
        bytes.fromhex("31c9 31f6"),  # xor ecx, ecx; xor esi, esi
        bytes.fromhex("488d15") + struct.pack("<i", at.longjmp - (at.decoder + 11)),  # lea rdx, [longjmp]
        bytes.fromhex("e8") + struct.pack("<i", at.png_create_read_struct - (at.decoder + 16)),  # call
        bytes.fromhex("4889c3 4889442410"),  # mov rbx, rax; mov [rsp + 16], rax
        bytes.fromhex("0f1f4000"),  # nop
    ]
    return {
        at.library_name: b"libpng16.so\0",
        at.symbol_version: b"PNG16_0",
        at.symbol_version_hash: struct.pack("<I", 0x052A4C70),  # This is the ELF hash of that name.
        at.version: b"1.6",
        at.decoder: b"".join(decoder),
    }
