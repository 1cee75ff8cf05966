#include "tindra/serial/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tindra::detail {

std::uint64_t hashLongBytes(std::string_view bytes) noexcept {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace tindra::detail
