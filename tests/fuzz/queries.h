#pragma once

#include "query/audit.h"
#include "query/call_tree.h"
#include "query/costs.h"
#include "query/metrics.h"

// What a reader accepts must be valid, and must stand the queries that every report makes.
inline void validate_and_query(const sonde::model::Profile& profile) {
  using namespace sonde;
  model::validate(profile);
  query::audit_of(profile).warnings();
  const query::StackTree tree = query::stack_tree(profile, query::default_metric(profile).name);
  query::call_costs(profile, tree);
  query::call_tree(profile, tree);
}
