#include "arena.h"

#include <algorithm>

namespace hil {
namespace {

constexpr size_t kGuardBytes = 1024;
constexpr size_t kBytesKeptForTemps = 3072;

// Offsets align as addresses do, because the arena starts at a multiple of 16.
size_t RoundUp(size_t offset, size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace

void *out_of_room[5];

Arena::Arena(uint8_t *start, size_t bytes)
    : SingleArenaBufferAllocator(start, bytes), bytes_(bytes) {}

tflite::MicroAllocator *Arena::CreateAllocator() {
  AllocatePersistentBuffer(sizeof(SingleArenaBufferAllocator), alignof(SingleArenaBufferAllocator));
  AllocatePersistentBuffer(sizeof(tflite::GreedyMemoryPlanner),
                           alignof(tflite::GreedyMemoryPlanner));
  return tflite::MicroAllocator::Create(this, &planner_);
}

size_t Arena::ReserveGuard(uint8_t **start) {
  *start = head();
  if (GetAvailableMemory(1) < kGuardBytes + kBytesKeptForTemps) return 0;
  const size_t tensor_bytes = head() - GetOverlayMemoryAddress();
  return ReserveNonPersistentOverlayMemory(tensor_bytes + kGuardBytes, 1) == kTfLiteOk ? kGuardBytes
                                                                                       : 0;
}

void Arena::Require(uint64_t bytes) {
  if (bytes <= bytes_) return;
  needed_ = std::min<uint64_t>(bytes, SIZE_MAX);
  __builtin_longjmp(out_of_room, 1);
}

uint8_t *Arena::AllocatePersistentBuffer(size_t size, size_t alignment) {
  // TFLM itself looks at the head alone, and would hand out temporary memory that is in use.
  const size_t below =
      live_temps_ > 0 ? GetNonPersistentUsedBytes() : head() - GetOverlayMemoryAddress();
  Require(uint64_t{RoundUp(below, alignment)} + size + GetPersistentUsedBytes());
  return SingleArenaBufferAllocator::AllocatePersistentBuffer(size, alignment);
}

uint8_t *Arena::AllocateTemp(size_t size, size_t alignment) {
  const size_t below = RoundUp(GetNonPersistentUsedBytes(), alignment);
  // The planner asks for all that is left, which wraps around when that is less than nothing.
  Require(uint64_t{below} + GetPersistentUsedBytes());
  Require(uint64_t{below} + size + GetPersistentUsedBytes());
  live_temps_++;
  return SingleArenaBufferAllocator::AllocateTemp(size, alignment);
}

void Arena::DeallocateTemp(uint8_t *buffer) {
  live_temps_--;
  SingleArenaBufferAllocator::DeallocateTemp(buffer);
}

TfLiteStatus Arena::ResizeBuffer(uint8_t *buffer, size_t size, size_t alignment) {
  Require(uint64_t{size} + GetPersistentUsedBytes());
  return SingleArenaBufferAllocator::ResizeBuffer(buffer, size, alignment);
}

// The planner keeps its list in what is left of the arena, and fails only when that is full.
TfLiteStatus Arena::Planner::AddBuffer(int size, int first_time_used, int last_time_used) {
  const TfLiteStatus status = GreedyMemoryPlanner::AddBuffer(size, first_time_used, last_time_used);
  if (status != kTfLiteOk) arena_.Require(uint64_t{arena_.bytes_} + 1);
  return status;
}

}  // namespace hil
