// Includes every header that game code needs.
#pragma once

#include "orrery/accessor.hpp"
#include "orrery/app.hpp"
#include "orrery/chunk.hpp"
#include "orrery/commands.hpp"
#include "orrery/events.hpp"
#include "orrery/lookup.hpp"
#include "orrery/math.hpp"
#include "orrery/nearby.hpp"
#include "orrery/query.hpp"
#include "orrery/random.hpp"
#include "orrery/reductions.hpp"
#include "orrery/reflect.hpp"
#include "orrery/relations.hpp"
#include "orrery/select.hpp"
#include "orrery/spatial_index.hpp"
#include "orrery/upgrade.hpp"
