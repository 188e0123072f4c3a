#include "faults.h"

#include <pthread.h>
#include <signal.h>
#include <unwind.h>

#include <initializer_list>
#include <utility>

namespace cpu {
namespace {

constexpr size_t kSignalStackBytes = 128 << 10;
struct sigaction earlier[NSIG];
pthread_key_t trap_key;  // unlike a thread_local, it can be read in a handler without allocating

void pass_on(int number, siginfo_t* info, void* context) {
  const struct sigaction& action = earlier[number];
  if (action.sa_flags & SA_SIGINFO) return action.sa_sigaction(number, info, context);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return action.sa_handler(number);
  sigaction(number, &action, nullptr);
  raise(number);
}

void on_fault(int number, siginfo_t* info, void* context) {
  auto* trap = static_cast<FaultTrap*>(pthread_getspecific(trap_key));
  // SI_USER means that the signal was sent with kill(), so the kernel that is running did not cause it.
  if (!trap || !trap->armed || info->si_code == SI_USER) return pass_on(number, info, context);
  if (trap->fault.status != hipSuccess) siglongjmp(trap->landing, 1);  // the kernel's stack is too damaged to walk
  if (number == SIGFPE) trap->spring(hipErrorLaunchFailure, "divided an integer by zero");
  if (number != SIGSEGV && number != SIGBUS) trap->spring(hipErrorLaunchFailure, "ran into a trap");
  if (info->si_code == SI_KERNEL) trap->spring(hipErrorIllegalAddress, "used a misaligned or wild address");
  if (info->si_code == SI_TKILL) {
    // A handler installed after ours, such as faulthandler's or LLVM's, has restored ours and called raise().
    // That signal carries no address. Returning runs the instruction again, and its new fault comes straight here.
    if (!std::exchange(trap->fault.was_raised, true)) return;
    trap->spring(hipErrorIllegalAddress, "used a bad address");
  }
  trap->fault.has_address = true;
  trap->fault.address = info->si_addr;
  trap->spring(hipErrorIllegalAddress, "accessed");
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* result) {
  Fault& fault = *static_cast<Fault*>(result);
  int was_interrupted;  // or else the address is that of the instruction after a call
  size_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  fault.frames[fault.frame_count++] = was_interrupted ? address : address - 1;
  return fault.frame_count < Fault::kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void install() {
  pthread_key_create(&trap_key, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // the jump out leaves no signal blocked
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigaction(number, &action, &earlier[number]);
}

}  // namespace

FaultTrap::FaultTrap() : signal_stack_(kSignalStackBytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
  pthread_setspecific(trap_key, this);
  stack_t present, own{signal_stack_.begin(), 0, signal_stack_.size()};
  sigaltstack(nullptr, &present);
  owns_signal_stack_ = (present.ss_flags & SS_DISABLE) && sigaltstack(&own, nullptr) == 0;
}

FaultTrap::~FaultTrap() {
  stack_t none{nullptr, SS_DISABLE, 0};
  if (owns_signal_stack_) sigaltstack(&none, nullptr);
  pthread_setspecific(trap_key, nullptr);
}

void FaultTrap::spring(hipError_t status, const char* action) {
  fault.status = status;
  fault.action = action;
  _Unwind_Backtrace(add_frame, &fault);
  siglongjmp(landing, 1);
}

}  // namespace cpu
