#include "query/amount.h"
#include "report/cost_rows.h"

namespace sonde::report {
namespace {

using model::FunctionId;

struct Neighbour {
  FunctionId function;
  std::int64_t value;
};
using Neighbours = Table<std::vector<Neighbour>, FunctionId>;

class CallersListing {
 public:
  CallersListing(const Subject& subject, const Request& request)
      : subject_(subject),
        request_(request),
        tree_(query::stack_tree(subject.profile, subject.metric.name)),
        names_(subject.profile, request),
        callers_(subject.profile.functions.size()),
        callees_(subject.profile.functions.size()) {}

  Listing make() && {
    constexpr std::size_t kFunctionsOnAScreen = 5;
    const bool calls = query::counts_calls(subject_.metric);
    find_neighbours();
    listing_.columns = {{"of_module"},
                        {"of_function"},
                        {"of_signature"},
                        {"relation", "", Kind::kText, 0, true},
                        {"value", calls ? "Calls" : "Total", Kind::kAmount},
                        {"percent", "Share", Kind::kPercent},
                        {"self", title_if(!calls, "Self"), Kind::kAmount, 1}};
    names_.add_to(listing_);
    for (const auto& [function, cost] : ranked_functions(
             subject_, request_, tree_, request_.most(kFunctionsOnAScreen), listing_.omitted)) {
      add_group(function, cost);
    }
    listing_.legend = {calls ? "Callers and callees show the calls between them and the function."
                             : "A caller shows the part of the function's total that it caused, "
                               "and a callee the part that was spent in it."};
    if (request_.function.empty())
      listing_.legend.emplace_back("--function NAME picks a function.");
    return std::move(listing_);
  }

 private:
  void find_neighbours() {
    auto calls = as_shown(query::call_costs(subject_.profile, tree_), subject_.metric);
    std::erase_if(calls, [](const auto& entry) { return !entry.first.caller; });
    rank(calls, tree_.total, {.order = Order::kTotal, .min_percent = request_.min_percent},
         calls.size(), [&](const query::Call& call) {
           return std::pair(names_.name(call.caller), names_.name(call.callee));
         });
    for (const auto& [call, cost] : calls) {
      callers_[call.callee].push_back({call.caller, cost.total});
      callees_[call.caller].push_back({call.callee, cost.total});
    }
  }

  void add_group(FunctionId function, const query::Cost& cost) {
    const std::size_t first = listing_.rows.size();
    for (const Neighbour& caller : callers_[function]) add_row(function, "caller", caller, {});
    add_row(function, "function", {function, cost.total}, cost.self);
    for (const Neighbour& callee : callees_[function]) add_row(function, "callee", callee, {});
    listing_.rows[first].heading = "";
  }

  void add_row(FunctionId of, const std::string& relation, const Neighbour& neighbour,
               std::optional<std::int64_t> self) {
    const model::Function& function = subject_.profile.functions[of];
    Row row{.cells = {subject_.profile.modules[function.module].name(), function.name,
                      function.signature, relation, neighbour.value,
                      query::percent(neighbour.value, tree_.total), self ? *self : Cell()},
            .tone = self ? Tone::kStrong : Tone::kPlain,
            .prefix = self ? "" : "    "};
    names_.fill(row, neighbour.function);
    listing_.rows.push_back(std::move(row));
  }

  const Subject& subject_;
  const Request& request_;
  const query::StackTree tree_;
  const FunctionColumns names_;
  Neighbours callers_;
  Neighbours callees_;
  Listing listing_;
};

}  // namespace

Listing callers_view(const Subject& subject, const Request& request) {
  return CallersListing(subject, request).make();
}

}  // namespace sonde::report
