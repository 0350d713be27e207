#include "binary/names.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace sonde::binary {
namespace {

TEST(Demangle, SeparatesNameAndSignature) {
  const Names method = demangle("_ZNK2ns5Shape4areaEi");
  EXPECT_EQ(method.name, "ns::Shape::area");
  EXPECT_EQ(method.signature, "ns::Shape::area(int) const");
  EXPECT_EQ(demangle("_Z5twiceIiET_S0_").signature, "twice<int>(int)");
  EXPECT_EQ(demangle("_ZN3FooclEv").name, "Foo::operator()");
  EXPECT_EQ(demangle("_ZThn8_N3Foo3barEi").name, "non-virtual thunk to Foo::bar");
}

TEST(Demangle, KeepsSuffixes) {
  EXPECT_EQ(demangle("_Znwm@plt").name, "operator new@plt");
  EXPECT_EQ(demangle("_Z1fi.part.0").signature, "f(int).part.0");
  EXPECT_EQ(demangle_in_full("_Z1fi.part.0.cold"), "f(int) [clone .part.0] [clone .cold]");
}

TEST(Demangle, ReadsBothRustSchemes) {
  EXPECT_EQ(demangle("_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE").name,
            "app::main::{{closure}}");
  EXPECT_EQ(demangle("_ZN31_$LT$T$u20$as$u20$app..Draw$GT$4draw17h0123456789abcdefE").name,
            "<T as app::Draw>::draw");
  EXPECT_EQ(demangle("_RNvCs1234_7mycrate3foo").name, "mycrate::foo");
}

TEST(Demangle, LeavesOtherSymbolsAlone) {
  for (const std::string symbol : {"main", "i", "_Z", "_Zebra", "_Run", "main.(*T).f", ""}) {
    EXPECT_EQ(demangle(symbol).name, symbol);
    EXPECT_EQ(demangle_in_full(symbol), symbol);
  }
  const std::string too_deep = "_Z1f" + std::string(1'000'000, 'P') + "i";
  EXPECT_EQ(demangle(too_deep).signature, too_deep);
}

TEST(Demangle, NamesAnySymbol) {
  EXPECT_TRUE(rc::check([] {
    const auto letter = rc::gen::elementOf(std::string("NEhv0123456789$._@uLTIS"));
    const std::string symbol = *rc::gen::element<std::string>("_ZN", "_Z", "_RN") +
                               *rc::gen::container<std::string>(letter);
    RC_ASSERT(!demangle(symbol).name.empty());
    RC_ASSERT(!demangle_in_full(symbol).empty());
  }));
}

TEST(CloneSuffixes, AreCutInAnyOrder) {
  EXPECT_EQ(without_clone_suffixes("f.constprop.0.isra.12.cold"), "f");
  EXPECT_EQ(without_clone_suffixes("f.part.0.lto_priv.1"), "f");
  EXPECT_EQ(without_cold_suffix("f.part.0.cold.3"), "f.part.0");
}

TEST(CloneSuffixes, AreNotThoseOfOtherFunctions) {
  for (const char* symbol : {"f._omp_fn.0", "nested.1", "main.particle", "f.resume", ".cold"}) {
    EXPECT_EQ(without_clone_suffixes(symbol), symbol);
  }
}

TEST(Demangle, ReadsGccsManglingOfDependentNames) {
  const Names names = demangle(
      "_ZSt4swapIiENSt9enable_ifIXsrSt6__and_IJSt6__not_ISt15__is_tuple_likeIT_EESt21is_move_"
      "constructibleIS4_ESt18is_move_assignableIS4_EEE5valueEvE4typeERS4_SE_");
  EXPECT_EQ(names.name, "std::swap<int>");
  EXPECT_EQ(names.signature, "std::swap<int>(int&, int&)");
}

}  // namespace
}  // namespace sonde::binary
