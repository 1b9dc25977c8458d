"""Keep a copy of what this process's C code prints to `stderr`, without touching file descriptor 2.

The C library's `stderr` is a pointer, which we set to a stream that copies each write and hands it to the real stream
before it returns. So every byte goes out when and where it would have, and child processes are never involved.

The stream's write function cannot be Python: CNTK's reader threads print while the main thread holds the GIL and waits
for them. It is the machine code below, for the only Linux that CNTK was built for: x86-64 with glibc.
"""

import ctypes
import mmap
import os
import sys
from ctypes import c_char, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any, NamedTuple, Optional

HEAD_BYTES = 0x8000
TAIL_BYTES = 0x4000
_COUNT_BYTES = 8
MIRROR_BYTES = _COUNT_BYTES + TAIL_BYTES
_UNBUFFERED = 2  # _IONBF


class _Copy(ctypes.Structure):
    """The state that the machine code in `_WRITE` works on, which has these offsets written into it."""

    _fields_ = (
        ("original", c_void_p),
        ("fwrite", c_void_p),
        ("owner", c_int64),  # Only this process may write the mirror, as a forked child may reuse the descriptor.
        ("mirror", c_int64),
        ("count", c_uint64),
        ("tail", c_char * TAIL_BYTES),  # This is a ring buffer.
        ("head", c_char * HEAD_BYTES),
    )


# ssize_t write(struct Copy *copy, const char *text, size_t size), with the arguments in rdi, rsi and rdx.
_WRITE = bytes.fromhex(
    "f30f1efa"  #         00  endbr64
    "4989f8"  #           04  mov  r8, rdi
    "498b4020"  #         07  mov  rax, [r8+0x20]            n = copy->count;
    "31c9"  #             0b  xor  ecx, ecx                  for (i = 0; i < size; i++, n++) {
    "eb27"  #             0d  jmp  36
    "448a0c0e"  #         0f  mov  r9b, [rsi+rcx]
    "483d00800000"  #     13  cmp  rax, 0x8000                   if (n < HEAD_BYTES)
    "7308"  #             19  jae  23
    "45888c0028400000"  # 1b  mov  [r8+rax+0x4028], r9b              copy->head[n] = text[i];
    "89c7"  #             23  mov  edi, eax
    "81e7ff3f0000"  #     25  and  edi, 0x3fff
    "45884c3828"  #       2b  mov  [r8+rdi+0x28], r9b            copy->tail[n % TAIL_BYTES] = text[i];
    "48ffc0"  #           30  inc  rax
    "48ffc1"  #           33  inc  rcx
    "4839d1"  #           36  cmp  rcx, rdx
    "72d4"  #             39  jb   0f                        }
    "49894020"  #         3b  mov  [r8+0x20], rax            copy->count = n;
    "56"  #               3f  push rsi
    "52"  #               40  push rdx
    "b827000000"  #       41  mov  eax, 39
    "0f05"  #             46  syscall
    "493b4010"  #         48  cmp  rax, [r8+0x10]            if (getpid() == copy->owner)
    "7517"  #             4c  jne  65
    "498b7818"  #         4e  mov  rdi, [r8+0x18]
    "498d7020"  #         52  lea  rsi, [r8+0x20]
    "ba08400000"  #       56  mov  edx, 0x4008
    "4531d2"  #           5b  xor  r10d, r10d
    "b812000000"  #       5e  mov  eax, 18
    "0f05"  #             63  syscall                            pwrite(copy->mirror, &copy->count, MIRROR_BYTES, 0);
    "5a"  #               65  pop  rdx
    "5f"  #               66  pop  rdi
    "be01000000"  #       67  mov  esi, 1
    "498b08"  #           6c  mov  rcx, [r8]
    "41ff6008"  #         6f  jmp  [r8+0x8]                  return copy->fwrite(text, 1, size, copy->original);
)


class _CookieFunctions(ctypes.Structure):
    _fields_ = (("read", c_void_p), ("write", c_void_p), ("seek", c_void_p), ("close", c_void_p))


class _File(ctypes.Structure):
    """Two fields of glibc's `FILE`, whose layout is part of its binary interface."""

    _fields_ = (("before", c_char * 112), ("fileno", c_int), ("between", c_char * 44), ("wide_data", c_void_p))


class CapturedOutput(NamedTuple):
    """The start and the end of some output. The end is empty unless bytes are missing before it."""

    start: bytes = b""
    end: bytes = b""


class StderrTee:
    """Copies what C code writes to `stderr`. Its memory is never freed, as C code may keep the pointer.

    Making one raises OSError on a system where it cannot work.
    """

    def __init__(self) -> None:
        self._libc = libc = _glibc()
        self._stderr = c_void_p.in_dll(libc, "stderr")
        functions = _CookieFunctions(write=_executable(libc, _WRITE))
        self._copy = _Copy.from_address(libc.calloc(1, ctypes.sizeof(_Copy)))
        self._copy.original = self._stderr.value
        self._copy.fwrite = ctypes.cast(libc.fwrite, c_void_p)
        self._stream = c_void_p(libc.fopencookie(ctypes.byref(self._copy), b"w", functions))
        libc.setvbuf(self._stream, None, _UNBUFFERED, c_size_t(0))
        # With these, `fileno(stderr)` and `freopen` work as they did.
        ours, original = _File.from_address(self._stream.value or 0), _File.from_address(self._copy.original)
        ours.fileno, ours.wide_data = original.fileno, original.wide_data
        self._stderr.value = self._stream.value

    def mirror_to(self, descriptor: Optional[int]) -> None:
        """Keep the end of the output in this file too, where it outlasts a crash. A failed write there is ignored."""
        self._libc.flockfile(self._stream)
        self._copy.owner, self._copy.mirror = (0, -1) if descriptor is None else (os.getpid(), descriptor)
        self._libc.funlockfile(self._stream)

    def captured(self) -> CapturedOutput:
        """Return what has been written since the last `clear`."""
        if not self._copy.count:
            return CapturedOutput()
        copy = bytes(self._copy)
        count = _Copy.from_buffer_copy(copy).count
        head, tail = copy[_Copy.head.offset :][:count], mirrored(copy[_Copy.count.offset :])
        missing = count - len(head) - len(tail)
        return CapturedOutput(head, tail) if missing > 0 else CapturedOutput(head + tail[-missing:])

    def clear(self) -> None:
        self._copy.count = 0

    def close(self) -> None:
        self.mirror_to(None)
        if self._stderr.value == self._stream.value:  # Otherwise someone else has set it since.
            self._stderr.value = self._copy.original


def mirrored(mirror: bytes) -> bytes:
    """Return the end of the output, from the contents of a mirror file."""
    count, ring = int.from_bytes(mirror[:_COUNT_BYTES], "little"), mirror[_COUNT_BYTES:MIRROR_BYTES]
    oldest = count % TAIL_BYTES
    return ring[:count] if count < TAIL_BYTES else ring[oldest:] + ring[:oldest]


def _glibc() -> Any:
    is_x86_64_linux = sys.platform == "linux" and os.uname().machine == "x86_64" and sys.maxsize > 1 << 32
    libc = ctypes.CDLL(None) if is_x86_64_linux else None
    if libc is None or not hasattr(libc, "gnu_get_libc_version"):
        raise OSError("native output is heard only on x86-64 Linux with glibc")
    libc.calloc.restype = libc.mmap.restype = libc.fopencookie.restype = c_void_p
    libc.calloc.argtypes = (c_size_t, c_size_t)
    libc.mmap.argtypes = (c_void_p, c_size_t, c_int, c_int, c_int, c_int64)
    libc.mprotect.argtypes = (c_void_p, c_size_t, c_int)
    libc.fopencookie.argtypes = (c_void_p, c_char_p, _CookieFunctions)
    return libc


def _executable(libc: Any, code: bytes) -> int:
    """Return the address of a copy of the code, on a page that is never writable and executable at once."""
    page = libc.mmap(None, len(code), mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
    if page == c_void_p(-1).value:
        raise OSError("no memory is left")
    ctypes.memmove(page, code, len(code))
    if libc.mprotect(page, len(code), mmap.PROT_READ | mmap.PROT_EXEC):
        raise OSError("this system forbids executable memory")
    return page
