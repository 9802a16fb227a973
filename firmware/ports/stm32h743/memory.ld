MEMORY
{
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1M /* bank 1 */
  SLOT (r) : ORIGIN = 0x08100000, LENGTH = 1M   /* bank 2 */
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K /* DTCM, for the stack and static data */
  POOL (rw) : ORIGIN = 0x24000000, LENGTH = 512K /* AXI SRAM, behind the data cache */
}

hil_slot_start = ORIGIN(SLOT);
hil_slot_end = ORIGIN(SLOT) + LENGTH(SLOT);
hil_pool_start = ORIGIN(POOL);
hil_pool_end = ORIGIN(POOL) + LENGTH(POOL);
hil_stack_bytes = 32K;
hil_chunk_bytes = 2K;

INCLUDE cortex_m.ld
