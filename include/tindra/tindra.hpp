#pragma once

// All of Tindra's RDD API. Start at `Context`.

#include <fmt/core.h>

#include "tindra/base/conf.hpp"
#include "tindra/base/error.hpp"
#include "tindra/rdd/context.hpp"
#include "tindra/rdd/rdd.hpp"
#include "tindra/rdd/split.hpp"
#include "tindra/task/task_context.hpp"
