#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace tindra::detail {

template <typename Signature>
class FunctionRef;

/// A non-owning reference to a callable, for passing down the stack without allocating.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename F>
    requires(!std::same_as<std::remove_cvref_t<F>, FunctionRef>)
  FunctionRef(F&& callable) noexcept
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))),
        invoke_([](void* target, Args... args) -> Result {
          return (*static_cast<std::remove_reference_t<F>*>(target))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return invoke_(callable_, std::forward<Args>(args)...); }

 private:
  void* callable_;
  Result (*invoke_)(void*, Args...);
};

}  // namespace tindra::detail
