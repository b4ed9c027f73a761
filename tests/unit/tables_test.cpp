#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/formats/csv.hpp"
#include "io/formats/fits_table.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/labels.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {
namespace {

class Tables : public InFolder {
 protected:
  static Labels labels_from(std::string_view text) {
    io::write_file("labels.csv", text);
    return io::read_labels("labels.csv", {"1237648720693755905", "NGC 1, west", "unlisted"}).labels;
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
        "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: id, datatype: string}\n# meta: id and late "
        "types\nid late ttype bar\n1237648720693755905 True 3.5 1\n\"NGC 1, west\" False -5 \"\"\n",
        "Table of id and late type\n#  id    late  ttype bar\n  1237648720693755905 1  3.5  1\n"
        "# 5\" note\n  \"NGC 1, west\"  0 -5   \"\"  \n",
        "#Table1\n| id | late | ttype | bar |\n|----|---|---|---|\n| =\"1237648720693755905\" | 1 "
        "| 3.5 "
        "| 1 |\n| id | late | ttype | bar |\n| NGC 1, west.fits | 0 | -5 | -- |\n",
        "bar, ttype, late, objID\r1.0, 3.5, 1.0, 1237648720693755905\r"
        "NA, -5.0, 0, \"NGC 1, west\"\rNA, -5.0, 0, \"NGC 1, west\"\r"}) {
    EXPECT_TRUE(labels_from(text) == expected) << text;
  }
}

TEST_F(Tables, FitsTablesKeepIdsUpToTwoToTheSixtyFour) {
  const io::Ids ids{"18446744073709551615", "1237648720693755905"};
  for (const int kind : {BINARY_TBL, ASCII_TBL}) {
    const bool binary = kind == BINARY_TBL;
    const io::Path path = binary ? "binary.fits" : "ascii.fits";
    io::FitsFile file = io::FitsFile::create(path);
    io::write_table(file, "OTHER", {{"x", io::Reals{1}}});
    file.call(fits_create_tbl, kind, 2, 4,
              io::c_strings(io::Texts{"OBJID", "TType", "late", "mag"}).data(),
              io::c_strings(binary ? io::Texts{"W", "J", "L", "E"}
                                   : io::Texts{"I20", "I4", "I1", "D10.3"})
                  .data(),
              nullptr, "LABELS");
    if (binary) {
      file.call(fits_write_key_lng, "TNULL2", -7, nullptr);
      file.call(fits_write_col, TULONGLONG, 1, 1, 1, 2,
                std::array<ULONGLONG, 2>{UINT64_MAX, 1237648720693755905}.data());
      file.call(fits_write_col, TINT, 2, 1, 1, 2, std::array{3, -7}.data());
      file.call(fits_write_col, TLOGICAL, 3, 1, 1, 2, std::array<char, 2>{1, 0}.data());
      file.call(fits_write_col, TFLOAT, 4, 1, 1, 2, std::array{17.1F, NAN}.data());
    } else {
      std::string rows =
          "18446744073709551615    3 1  1.710D+01 1237648720693755905      0           ";
      file.call(fits_write_tblbytes, 1, 1, std::ssize(rows),
                reinterpret_cast<unsigned char*>(rows.data()));
    }
    file.close();
    const io::LabelTable table = io::read_labels(path, ids);
    EXPECT_TRUE(table.labels == (Labels{Label{true, 3, {}}, Label{false, {}, {}}})) << path;
    EXPECT_EQ(table.numbers.back().name, "mag");
    EXPECT_EQ(std::get<io::Reals>(table.numbers.back().values)[0], 17.1);
  }
}

TEST_F(Tables, OtherColumnsOfNumbersAreKeptAndUnknownTypesAreNot) {
  io::write_file("a.csv", "PGC,note,ttype,mass,late\n7.0,odd,99,10.5,-9999\n8,,2,,\n");
  const io::LabelTable table = io::read_labels("a.csv", {"8", "7"}, "pgc");
  EXPECT_TRUE(table.labels == (Labels{Label{{}, 2, {}}, Label{}}));
  ASSERT_EQ(table.numbers.size(), 2U);
  EXPECT_EQ(std::get<io::Reals>(table.numbers[1].values)[1], 10.5);
}

TEST_F(Tables, ACommaMeansWhatItDoesInTheRestOfTheTable) {
  const auto mass = [](const std::string& text) {
    io::write_file("a.csv", text);
    return std::get<io::Reals>(io::read_labels("a.csv", {"a", "b"}).numbers.at(0).values).at(0);
  };
  EXPECT_EQ(mass("id,mass\na,\"1,234\"\nb,0.5\n"), 1234);
  EXPECT_EQ(mass("id,mass\na,\"1,234\"\nb,\"0,5\"\n"), 1.234);
  EXPECT_EQ(mass("id;mass\na;1,234\n"), 1.234);
  EXPECT_EQ(mass("id;mass\na;1.234\n"), 1.234);
  EXPECT_EQ(mass("id;mass\na;1.234\nb;0,5\n"), 1234);
  EXPECT_EQ(mass("id;mass\na;1 234,5\n"), 1234.5);
  EXPECT_EQ(mass("id\tmass\na\t-1,234,567.5\n"), -1234567.5);
  EXPECT_TRUE(fails_with("the comma in 1,234", [&] { mass("id\tmass\na\t1,234\nb\t987\n"); }));
}

TEST_F(Tables, ALimitAmongNumbersCostsOnlyItsCellAndIsNamed) {
  io::write_file("a.csv", "n,id,v\nx,a,3000\nw,b,<2500\n#z,a,1\n");
  const io::LabelTable table = io::read_labels("a.csv", {"a", "b"});
  EXPECT_EQ(std::get<io::Reals>(table.numbers.at(0).values).at(0), 3000);
  ASSERT_EQ(table.notes.size(), 1U);
  EXPECT_TRUE(contains(table.notes[0], "in v are not numbers, such as '<2500'"));
}

TEST(Cells, AnIdIsTheSameWhateverWasPutAroundIt) {
  for (const char* cell :
       {"1237648720693755905.0", "'1237648720693755905", "=\"1237648720693755905\""}) {
    EXPECT_EQ(io::bare_id(cell), "1237648720693755905");
  }
  EXPECT_EQ(io::bare_id("J12+3.0"), "J12+3.0");
}

TEST(Cells, SexagesimalAnglesKeepTheirSignAndUnit) {
  EXPECT_EQ(io::parse_sexagesimal("-00:30:00", false), -0.5);
  EXPECT_EQ(io::parse_sexagesimal("+12 30", true), 187.5);
  EXPECT_EQ(io::parse_sexagesimal("12h30m0.0s", false), 187.5);
  EXPECT_EQ(io::parse_sexagesimal("187d30m", true), 187.5);
  for (const char* bad : {"12:61:00", "12.5:30", "1:-2", "a:b", "1:2:3:4", "12"}) {
    EXPECT_FALSE(io::parse_sexagesimal(bad, false)) << bad;
  }
}

TEST_F(Tables, BadLabelsAreRefusedWithTheCause) {
  EXPECT_TRUE(refused("pgc,late\na,1\n", "`labels_id`"));
  EXPECT_TRUE(refused("id,late\n1.23765E+18,1\n", "1.23765E+18 has lost digits"));
  EXPECT_TRUE(refused("id,late\n1237648720693755905,2\n", "late of 1237648720693755905 is '2'"));
  EXPECT_TRUE(refused("id,ttype\n1237648720693755905,Sb\n", "'Sb', which is not a number"));
  EXPECT_TRUE(
      refused("id,ttype\n1237648720693755905,3,5\n", "more or fewer cells than the header"));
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
  EXPECT_EQ(std::ranges::count(io::read_labels("out.csv", ids).labels, Labels::value_type()), 0);
}

}  // namespace
}  // namespace vqmorph::test
