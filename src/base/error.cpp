#include "tindra/base/error.hpp"

namespace tindra {

std::string JobFailed::cause() const {
  return detail::messageOf(nested_ptr());
}

std::string detail::messageOf(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (const std::string& text) {
    return text;
  } catch (const char* text) {
    return text;
  } catch (...) {
    return "an exception that is not derived from std::exception";
  }
}

}  // namespace tindra
