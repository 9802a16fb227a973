// TFLM's own allocator and planner, watched for the moment when the arena runs out.
//
// TFLM has one error status for everything, and in many places it goes on with the null pointer of
// a failed allocation. So a failure jumps straight back to the adapter, and TFLM never sees it.
#ifndef HIL_TFLM_ARENA_H
#define HIL_TFLM_ARENA_H

#include "tensorflow/lite/micro/arena_allocator/single_arena_buffer_allocator.h"
#include "tensorflow/lite/micro/memory_planner/greedy_memory_planner.h"
#include "tensorflow/lite/micro/micro_allocator.h"

namespace hil {

// For __builtin_setjmp, since newlib's setjmp does not keep the FPU's registers.
extern void *out_of_room[5];

class Arena : public tflite::SingleArenaBufferAllocator {
 public:
  Arena(uint8_t *start, size_t bytes);

  // Takes as much of the arena as MicroAllocator::Create(arena, size) does in a user's firmware.
  tflite::MicroAllocator *CreateAllocator();

  // Sets aside the bytes just past the tensors. Some kernels take temporary memory from there
  // while they run, and now get it from further on. Returns 0 in an arena with little to spare.
  size_t ReserveGuard(uint8_t **start);

  // After a jump to `out_of_room`: a lower bound of the size that would have done.
  size_t needed() const { return needed_; }

  uint8_t *AllocatePersistentBuffer(size_t size, size_t alignment) override;
  uint8_t *AllocateTemp(size_t size, size_t alignment) override;
  void DeallocateTemp(uint8_t *buffer) override;
  TfLiteStatus ResizeBuffer(uint8_t *buffer, size_t size, size_t alignment) override;

 private:
  class Planner : public tflite::GreedyMemoryPlanner {
   public:
    explicit Planner(Arena &arena) : arena_(arena) {}
    using GreedyMemoryPlanner::AddBuffer;
    TfLiteStatus AddBuffer(int size, int first_time_used, int last_time_used) override;
    void operator delete(void *) {}

   private:
    Arena &arena_;
  };

  void Require(uint64_t bytes);

  Planner planner_{*this};
  size_t bytes_;
  size_t needed_ = 0;
  int live_temps_ = 0;
};

}  // namespace hil

#endif
