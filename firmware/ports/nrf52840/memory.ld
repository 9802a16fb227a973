MEMORY
{
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 1M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}

hil_stack_bytes = DEFINED(HIL_ENGINE_TFLM) ? 16K : 8K;
hil_chunk_bytes = 2K;

INCLUDE cortex_m.ld

/* The model slot is every erase page that the image leaves free. */
hil_slot_start = ALIGN(LOADADDR(.data) + SIZEOF(.data), 4K);
hil_slot_end = ORIGIN(FLASH) + LENGTH(FLASH);
