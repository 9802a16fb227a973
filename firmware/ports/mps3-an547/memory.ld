/* The core boots from the ITCM, but 512 KiB is tight for TFLM with every operator, so the code
 * lies in the FPGA's SRAM. The QSPI flash is the slot. */
MEMORY
{
  ITCM (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  FLASH (rx) : ORIGIN = 0x01000000, LENGTH = 2M
  RAM (rw) : ORIGIN = 0x21000000, LENGTH = 4M
}

SECTIONS
{
  .boot : { KEEP(*(.vectors)) } > ITCM
}

hil_slot_start = 0x28000000;
hil_slot_end = hil_slot_start + 8M;
hil_stack_bytes = 32K;
hil_chunk_bytes = 1K;

INCLUDE cortex_m.ld
