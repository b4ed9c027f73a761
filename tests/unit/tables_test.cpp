#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "io/csv.hpp"
#include "io/labels.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {
namespace {

class Tables : public InFolder {
 protected:
  static Labels labels_from(std::string_view text) {
    io::write_file("labels.csv", text);
    return io::read_labels("labels.csv", {"1237648720693755905", "NGC 1, west", "unlisted"});
  }
  static testing::AssertionResult refused(std::string_view text, std::string_view reason) {
    return fails_with(reason, [&] { labels_from(text); });
  }
};

TEST_F(Tables, LabelsReadTheSameHoweverTheyWereSaved) {
  const Labels expected{Label{true, 3.5, true}, Label{false, -5, {}}, std::nullopt};
  for (const char* text :
       {"id,late,ttype,bar\n1237648720693755905,1,3.5,1\n\"NGC 1, west\",0,-5,\nother,x,x,x\n",
        "\xEF\xBB\xBFID;Late;T-Type;Bar\r\n1237648720693755905;1;3,5;1\r\nNGC 1, west;0;-5;\r\n;;;",
        "Table 1\n\n# id\tlate\tt_type\tP_bar\n1237648720693755905\tTRUE\t+3.5\t0.8\n"
        "NGC 1, west\tfalse\t\xE2\x88\x92"
        "5\tNaN\n",
        "bar, ttype, late, objID\r1.0, 3.5, 1.0, 1237648720693755905\r"
        "NA, -5.0, 0, \"NGC 1, west\"\rNA, -5.0, 0, \"NGC 1, west\"\r"}) {
    EXPECT_TRUE(labels_from(text) == expected) << text;
  }
}

TEST_F(Tables, BadLabelsAreRefusedWithTheCause) {
  EXPECT_TRUE(refused("name,late\na,1\n", "no header line"));
  EXPECT_TRUE(refused("id,late\n1.23765E+18,1\n", "ids like '1.23765E+18'"));
  EXPECT_TRUE(refused("id,late\n1237648720693755905,2\n", "late of 1237648720693755905 is '2'"));
  EXPECT_TRUE(refused("id,ttype\n1237648720693755905,Sb\n", "'Sb', which is not a number"));
  EXPECT_TRUE(refused("id,ttype\n1237648720693755905,3,5\n", "more cells than the header"));
  EXPECT_TRUE(refused("id,late\n1237648720693755905,1\n1237648720693755905,0\n", "listed twice"));
  EXPECT_TRUE(refused("id,late,LATE\n", "two columns"));
  EXPECT_TRUE(refused("id,late\n\"open,1\n", "never closed"));
  EXPECT_TRUE(refused(std::string_view("\xFF\xFEi\0d\0", 6), "UTF-8"));
}

TEST_F(Tables, TextStaysTextInASpreadsheet) {
  const io::Ids ids{"=1+1", "-12", "+12.5-3", "@x", "a,\"b\"", "plain"};
  io::write_csv("out.csv", {io::id_column(ids), {"late", io::Reals{1, 0, 1, 0, 1, NAN}}});
  EXPECT_EQ(io::read_file("out.csv"),
            "id,late\n'=1+1,1\n-12,0\n'+12.5-3,1\n'@x,0\n\"a,\"\"b\"\"\",1\nplain,\n");
  EXPECT_EQ(std::ranges::count(io::read_labels("out.csv", ids), Labels::value_type()), 0);
}

}  // namespace
}  // namespace vqmorph::test
