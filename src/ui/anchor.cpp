// Compiled into each program that links tindra::ui, since a linker drops an object that nothing refers to.

namespace tindra::ui {

void registerTarget() noexcept;

namespace {

// Before the program's own globals, of which one may be a Context.
[[gnu::constructor(101)]] void anchor() {
  registerTarget();
}

}  // namespace
}  // namespace tindra::ui
