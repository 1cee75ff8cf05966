#include "task/fiber.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <utility>

#include "base/poisoning.hpp"
#include "base/text.hpp"
#include "tindra/base/error.hpp"

#ifdef BOOST_USE_UCONTEXT
// Sanitizer builds use Boost's ucontext implementation, which the prebuilt library lacks.
boost::context::detail::fiber_activation_record*&
boost::context::detail::fiber_activation_record::current() noexcept {
  thread_local fiber_activation_record threadRecord;
  thread_local fiber_activation_record* record = &threadRecord;
  return record;
}
#endif

namespace tindra::detail {
namespace {

namespace context = boost::context;

/// As much as a thread has, since users' functions run here. Only the pages touched take memory.
constexpr std::size_t kUsualSize = std::size_t{8} << 20U;
constexpr std::size_t kGuardSize = std::size_t{256} << 10U;

/// An operator has a few frames on the way to its source and a few on the way back, with the user's
/// function inlined. This is several times what they take unoptimised.
constexpr std::size_t kBytesPerOperator = std::size_t{16} << 10U;
constexpr std::size_t kOperatorsInUsualSize = 64;

constexpr std::size_t kMostPooledStacks = 64;

void unmap(StackPool::Stack stack) {
  ::munmap(stack.data() - kGuardSize, stack.size() + kGuardSize);
}

/// Lends a stack from the pool to Boost.Context.
class PooledStack {
 public:
  PooledStack(StackPool& pool, std::size_t depth) : pool_(&pool), depth_(depth) {}

  context::stack_context allocate() {
    const StackPool::Stack stack = pool_->take(depth_);
    context::stack_context lent;
    lent.size = stack.size();
    lent.sp = stack.data() + stack.size();
    return lent;
  }
  void deallocate(context::stack_context& lent) noexcept {
    pool_->give({static_cast<std::byte*>(lent.sp) - lent.size, lent.size});
  }

 private:
  StackPool* pool_;
  std::size_t depth_;
};

}  // namespace

StackPool::StackPool() {
  free_.reserve(kMostPooledStacks);
}

StackPool::~StackPool() {
  for (const Stack stack : free_) unmap(stack);
}

StackPool::Stack StackPool::take(std::size_t depth) {
  const std::size_t size = kUsualSize + (depth > kOperatorsInUsualSize ? depth * kBytesPerOperator : 0);
  if (const std::lock_guard lock{mutex_}; size == kUsualSize && !free_.empty()) {
    const Stack stack = free_.back();
    free_.pop_back();
    return stack;
  }
  void* mapping = ::mmap(nullptr, size + kGuardSize, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (mapping != MAP_FAILED) {
    const Stack stack{static_cast<std::byte*>(mapping) + kGuardSize, size};
    if (::mprotect(stack.data(), size, PROT_READ | PROT_WRITE) == 0) return stack;
    unmap(stack);
  }
  throw OutOfMemory(
      fmt::format("the system refused a stack of {} for a chain of {} operators", formatBytes(size), depth));
}

void StackPool::give(Stack stack) noexcept {
  // The first frames of a fiber never return, so their marks are still there.
  ASAN_UNPOISON_MEMORY_REGION(stack.data(), stack.size());
  if (const std::lock_guard lock{mutex_}; stack.size() == kUsualSize && free_.size() < kMostPooledStacks) {
    free_.push_back(stack);
    return;
  }
  unmap(stack);
}

struct Fiber::State {
  PooledStack stack;
  std::function<void()> body;  // empty once it has started
  context::fiber self;         // set while it is suspended
  context::fiber caller;       // set while it runs
  std::exception_ptr error;
};

Fiber::Fiber(StackPool& stacks, std::size_t depth, std::function<void()> body)
    : state_(new State{{stacks, depth}, std::move(body), {}, {}, {}}) {}

Fiber::~Fiber() = default;

void Fiber::resume() {
  State& state = *state_;
  if (state.body) {
    state.self = context::fiber{std::allocator_arg, state.stack, [&state](context::fiber&& caller) {
                                  state.caller = std::move(caller);
                                  try {
                                    std::exchange(state.body, nullptr)();
                                  } catch (...) {
                                    state.error = std::current_exception();
                                  }
                                  return std::move(state.caller);
                                }};
  }
  if (state.self) state.self = std::move(state.self).resume();
  if (state.error) std::rethrow_exception(std::exchange(state.error, nullptr));
}

void Fiber::suspend() {
  state_->caller = std::move(state_->caller).resume();
}

bool Fiber::isSuspended() const noexcept {
  return static_cast<bool>(state_->self);
}

}  // namespace tindra::detail
