MEMORY
{
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

hil_stack_bytes = DEFINED(HIL_ENGINE_TFLM) ? 4K : 1536;
hil_chunk_bytes = 256;

INCLUDE cortex_m.ld

/* The model slot is every erase page that the image leaves free. */
hil_slot_start = ALIGN(LOADADDR(.data) + SIZEOF(.data), 1K);
hil_slot_end = ORIGIN(FLASH) + LENGTH(FLASH);
