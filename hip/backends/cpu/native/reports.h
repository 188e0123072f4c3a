// What a call tells the program besides its status: where ROCm would differ, and why it failed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "services.h"

namespace cpu {

// The call in progress goes on, and then warns that "ROCm would <outcome>".
void rocm_would(const std::string& outcome);

// Likewise where ROCm returns `status` unless the condition holds. If the call fails here too, it returns that status.
void require_on_rocm(bool condition, hipError_t status, const char* reason);

// For the functions that ROCm offers only to C++ programs, whose compiler registers each kernel and variable.
void needs_host_symbol(hipError_t status, const char* alternative);

struct Explanation {
  std::string text;
  std::shared_ptr<std::string> code_object;  // if it has debug information
  std::vector<size_t> offsets;               // of the call stack within it, innermost first
};

// For the failure that the call in progress is about to return.
void explain(Explanation explanation);

// While foreign code runs within a call, so that the calls which that code makes do not take this one's reports.
class ReportsSetAside {
 public:
  ReportsSetAside();
  ~ReportsSetAside();

 private:
  void* reports_;
};

// Hands all of that to Python as a call ends, without the lock. Returns the status to give the caller.
hipError_t report(hipError_t status);

}  // namespace cpu
