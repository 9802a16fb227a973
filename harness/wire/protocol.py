"""The numbers of the wire protocol. `firmware/runner/hil_protocol.h` has the same."""

from enum import IntEnum, IntFlag

VERSION = 2
NONCE_BYTES = 8

IN_SLOT = 0x8000_0000
"""A location is an offset into the pool or, with this bit, into flash."""
NOWHERE = 0xFFFF_FFFF


class Kind(IntEnum):
    HELLO = 0x01
    WRITE = 0x02
    READ = 0x03
    CHECKSUM = 0x04
    LOAD = 0x05
    INVOKE = 0x06
    TENSOR = 0x07
    RESUME = 0x08
    WRITE_SPARSE = 0x09
    BATCH = 0x0A
    WRITE_INPUT = 0x0B
    READ_OUTPUTS = 0x0C
    RESET = 0x0D
    TIME_LOOP = 0x20
    SET_BAUD = 0x21
    GREETING = 0x80
    REPLY = 0x81
    STARTED = 0x82
    LOG = 0x83
    FAULT = 0x84
    GARBLED = 0x85


class Mode(IntFlag):
    TIMED = 1
    CHECKSUMS = 2
    FENCED = 4


class Status(IntEnum):
    OK = 0
    REFUSED = 1
    UNSUPPORTED = 2
    NO_ROOM = 3
    PAUSED = 16
    DAMAGED = 17
    WRONG_CHECKSUM = 18
    BAD_REQUEST = 19
    UNKNOWN_REQUEST = 20
    NO_SESSION = 21
    OUT_OF_STEP = 22


class Tag(IntEnum):
    BUILD_ID = 1
    CHIP = 2
    ENGINE = 3
    ENGINE_VERSION = 4
    KERNELS = 5
    SINGLE_ROUNDING = 6
    BUILTIN_OPS = 7
    CUSTOM_OP = 8
    CHUNK_BYTES = 9
    GUARD_BYTES = 10
    POOL_ADDRESS = 11
    POOL_BYTES = 12
    SLOT_ADDRESS = 13
    SLOT_BYTES = 14
    STACK_BYTES = 15
    COUNTER = 16
    COUNTER_HZ = 17
    CORE_HZ = 18
    PROGRESS_ADDRESS = 19
    LINKED_MODEL = 22
    LOG_BYTES = 32
    ARENA_USED = 33
    STACK_USED = 34
    TENSOR = 35
    LAYERS = 36
    COUNT = 37
    COUNT_BARE = 38
    COUNT_HOOKS = 39
    COUNT_EMPTY_LAYER = 40
    CHECKSUM = 41
    DAMAGE = 42
    DAMAGE_DISTANCE = 43
    REPLY_BYTES = 44
    ARENA_PEAK = 45
    OPERAND = 46
    MAX_BAUD = 48
    PROGRESS = 64
    EXCEPTION = 65
    PC = 66
    LR = 67
    SP = 68
    CFSR = 69
    HFSR = 70
    FAULT_ADDRESS = 71
    STACK_OVERFLOW = 72


class Damage(IntEnum):
    NONE = 0
    AFTER_ARENA = 1
    BEFORE_ARENA = 2
    AFTER_TENSORS = 3
    AFTER_MODEL = 4
    BEFORE_MODEL = 5
    MODEL = 6
    STACK = 7
    AFTER_TENSOR = 8
    BEFORE_TENSOR = 9
    AFTER_SCRATCH = 10
    BEFORE_SCRATCH = 11


class Progress(IntEnum):
    IDLE = 0
    ENGINE = 1
    FIRST_LAYER = 2
