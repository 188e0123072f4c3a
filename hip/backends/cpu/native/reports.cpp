#include "reports.h"

#include <execinfo.h>

#include <optional>
#include <utility>

#include "call.h"
#include "names.h"
#include "python.h"

namespace cpu {
namespace {

struct Reports {
  std::string outcome;
  hipError_t rocm_status = hipSuccess;
  std::optional<Explanation> explanation;
};

thread_local Reports* pending;
void *warn_function, *explain_function;

Reports& of_this_call() { return *(pending ? pending : pending = new Reports); }

// HIP's functions call each other, so the one that the program called is the outermost of them on the stack.
const char* name_of_this_call() {
  void* frames[32];
  Dl_info own, each;
  dladdr(reinterpret_cast<void*>(&name_of_this_call), &own);
  const char* name = "a call";
  bool inside = false;  // a sanitizer's own backtrace() adds a frame at the start
  for (int i = 0, count = backtrace(frames, std::size(frames)); i < count; ++i) {
    const bool is_own = dladdr(static_cast<char*>(frames[i]) - 1, &each) && each.dli_fbase == own.dli_fbase;
    if (inside && !is_own) break;
    inside = is_own;
    if (is_own && each.dli_sname && strncmp(each.dli_sname, "hip", 3) == 0) name = each.dli_sname;
  }
  return name;
}

bool send_explanation(hipError_t status, const Explanation& explanation) {
  std::string offsets;
  for (size_t offset : explanation.offsets) offsets += std::to_string(offset) + " ";
  const std::string* code = explanation.code_object.get();
  return python::call(explain_function, "syskk", name_of(status), explanation.text.c_str(), offsets.c_str(),
                      code ? reinterpret_cast<size_t>(code->data()) : 0, code ? code->size() : 0);
}

}  // namespace

void rocm_would(const std::string& outcome) {
  if (of_this_call().outcome.empty()) pending->outcome = outcome;
}

void require_on_rocm(bool condition, hipError_t status, const char* reason) {
  if (condition || of_this_call().rocm_status != hipSuccess) return;
  pending->rocm_status = status;
  pending->outcome = std::string("return ") + name_of(status) + ", because " + reason;
}

void needs_host_symbol(hipError_t status, const char* alternative) {
  const std::string reason = "it takes a C++ program's own symbols and not a module's; ";
  require_on_rocm(false, status, (reason + alternative).c_str());
}

void explain(Explanation explanation) { of_this_call().explanation = std::move(explanation); }

ReportsSetAside::ReportsSetAside() : reports_(std::exchange(pending, nullptr)) {}
ReportsSetAside::~ReportsSetAside() { pending = static_cast<Reports*>(reports_); }

hipError_t report(hipError_t status) {
  const std::unique_ptr<Reports> reports(std::exchange(pending, nullptr));
  if (!reports || !warn_function || interpreter_is_ending()) return status;
  bool delivered = true;
  if (reports->explanation) {
    delivered = send_explanation(status, *reports->explanation);
  } else if (status != hipSuccess) {
    if (reports->rocm_status != hipSuccess) status = reports->rocm_status;
  } else {
    delivered = python::call(warn_function, "ss", name_of_this_call(), reports->outcome.c_str());
  }
  // This is the status at which a cimported call looks for an exception.
  return delivered ? status : hipErrorNotSupported;
}

}  // namespace cpu

void hipCpuReportTo(void* warn, void* explain) {
  cpu::warn_function = warn;
  cpu::explain_function = explain;
}
