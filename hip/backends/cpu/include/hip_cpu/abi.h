// What a compiled kernel and the runtime agree on. Code objects are stored by users: a change that an older one
// cannot live with needs a new `kAbiVersion`, and the runtime must go on serving the older.
#pragma once

namespace __hip {

constexpr unsigned kAbiVersion = 2;
constexpr unsigned kMaxBlockThreads = 1024;
constexpr unsigned kSharedBytes = 64 << 10;

using Lanes = unsigned long long;  // one bit for each lane of a warp

struct Index {
  unsigned x, y, z;
};

enum class Kind : unsigned { pointer, signed_integer, unsigned_integer, floating, value, one_pointer };

struct Parameter {
  unsigned offset, size;
  Kind kind;
};

// Where a thread is among the statements that lead to warp operations. `step` grows as it enters and leaves the
// statements within this one, so of two threads the one whose steps sort lower is behind.
struct Position {
  Position* outer;
  unsigned long long step;
};

// What the lanes that met at a warp operation brought to it.
struct Meeting {
  Lanes lanes;
  Lanes nonzero;
  unsigned long long values[64];
};

enum class Trap : unsigned { aborted, assertion, bad_index };

// The block that a core is running. Each call suspends the thread, numbered `thread` within the block.
struct Block {
  Index index, size, grid;
  void* shared;   // the same for all blocks that this core runs
  unsigned unit;  // which of the cores that run the grid
  bool cooperative;

  // Returns how many threads brought a true predicate.
  unsigned (*barrier)(Block*, unsigned thread, bool predicate, bool whole_grid);

  // With no mask, a lane meets those that are at the same position and line.
  const Meeting* (*meet)(Block*, unsigned thread, Lanes mask, unsigned long long value, const Position*, unsigned line);

  void (*trap)(Block*, Trap);  // does not return

  // Since version 2.
  volatile unsigned thread;  // the one that is running, for the report of a fault
  void (*check)(Block*, const void* address, unsigned long bytes,
                bool writes);  // does not return if it is out of bounds
};

// Each kernel has one of these, as its local static variable `__hip_kernel`.
struct Kernel {
  unsigned abi_version;
  unsigned warp_size;
  unsigned max_threads;
  unsigned parameter_count;
  const Parameter* parameters;

  // Runs the block's threads from `first` on, and stops after the first of them that was suspended.
  void (*run)(const char* arguments, Block*, unsigned first);
};

}  // namespace __hip
