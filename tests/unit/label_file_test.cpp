// The explorer's file of labels, as spreadsheets, other tabs and other samples treat it.
#include "io/results/label_file.hpp"

#include "base/random.hpp"
#include "io/formats/csv.hpp"
#include "io/tables/labels.hpp"
#include "io/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {
namespace {

class KeptLabels : public InFolder {
 protected:
  using Entries = io::LabelFile::Entries;

  io::Ids ids{"007", "7", "=x", "1237648720693755918", "a,b"};
  io::Integers crcs{10, 11, 12, 13, 14};
  io::Integers other_crcs{20, 21, 22, 23, 14};

  io::LabelFile open(const io::Path& path = "l.csv") { return {path, ids, crcs}; }

  std::string after(const std::string& bytes, const Entries& labels) {
    std::filesystem::remove("l.csv.journal");
    io::write_file("l.csv", bytes);
    open().set(labels);
    return io::read_file("l.csv");
  }
};

TEST_F(KeptLabels, OnlyTheCellsOfTheLabelsChange) {
  EXPECT_EQ(after("id,label,dec\n7,,-2.5031\nelse,ring, +1.50 \n", {{1, "bar"}, {0, "-1.5"}}),
            "id,label,dec\n7,bar,-2.5031\nelse,ring, +1.50 \n007,-1.5,\n");
  EXPECT_EQ(after("\xEF\xBB\xBFMine\r\n# note\r\nz;Label;ID\r\n0,5;\"a\"\"\";7\r\n\r\n1.234,5;;x",
                  {{1, "a;b"}, {2, "=1+1"}}),
            "\xEF\xBB\xBFMine\r\n# note\r\nz;Label;ID\r\n0,5;\"a;b\";7\r\n\r\n1.234,5;;x\r\n"
            ";'=1+1;'=x\r\n");
  EXPECT_EQ(after("id,note,label\r007,\"two\nlines\",a\r7,\"\r=x,caf\xE9,b\r",
                  {{0, ""}, {1, "c"}, {2, "d"}}),
            "id,note,label\r007,\"two\nlines\",\r7,\",c\r=x,caf\xE9,d\r");
  EXPECT_EQ(after("id  label  n\n7   bar    1\n", {{1, "a b"}, {0, "c"}}),
            "id  label  n\n7   \"a b\"    1\n007 c \"\"\n");
}

TEST_F(KeptLabels, ANewQuestionGetsAColumnAndKeysOfItsOwn) {
  for (const auto& [before, wanted] :
       {std::pair("id,label\n7,ring\n", "id,label,bar\n7,ring,weak\n007,,none\n"),
        {"Mine\r\nid;label;z\r\n# note\r\nx;a;0,5\r\n7;ring\r\n",
         "Mine\r\nid;label;z;bar\r\n# note\r\nx;a;0,5;\r\n7;ring;;weak\r\n007;;;none\r\n"},
        {"id label\n7 ring", "id label bar\n7 ring weak\n007 \"\" none\n"},
        {"id,Bar,label\n7,,ring\n", "id,Bar,label\n7,weak,ring\n007,none,\n"}}) {
    std::filesystem::remove("l.csv.journal");
    io::write_file("l.csv", before);
    io::LabelFile file = open();
    file.turn_to("bar");
    EXPECT_EQ(file.set({{1, "weak"}, {0, "none"}}).keys, (io::Texts{"none", "weak"}));
    EXPECT_EQ(io::read_file("l.csv"), wanted);
    EXPECT_EQ(open().questions(), (io::Texts{"label", "bar"}));
    EXPECT_EQ(open().read().labels, (Entries{{1, "ring"}}));
    EXPECT_EQ(open().read().keys, io::Texts{"ring"});
    EXPECT_EQ(io::read_labels("l.csv", ids, "", crcs).categories.size(), 2);
  }
  for (const char* name : {"id", "OBJID", "image_crc", "=1+1", "12", "#a", ""}) {
    EXPECT_THROW(open().turn_to(name), Error) << name;
  }
}

TEST_F(KeptLabels, EachQuestionKnowsWhatItHasLostAndWhoseImagesItsAnswersAre) {
  io::LabelFile file = open();
  file.turn_to("bar");
  file.set({{0, "weak"}, {4, "none"}});
  io::LabelFile(io::Path("l.csv"), ids, other_crcs).set({{0, "ring"}});
  io::Texts notes;
  EXPECT_EQ(io::read_categories("l.csv", ids, "bar", "", notes, other_crcs).names,
            io::Texts{"none"});
  EXPECT_EQ(io::read_categories("l.csv", ids, "", "", notes, other_crcs).names, io::Texts{"ring"});
  io::write_file("l.csv", "id,label\n007,ring\n");
  EXPECT_EQ(file.read().gone, (Entries{{0, "weak"}, {4, "none"}}));
}

TEST_F(KeptLabels, AFirstRowThatLooksLikeUnitsIsAGalaxysIfItsIdSaysSo) {
  EXPECT_EQ(after("id,label,unit\n=x,ring,deg\n", {{1, "bar"}}),
            "id,label,unit\n=x,ring,deg\n7,bar,\n");
  EXPECT_EQ(open().read().labels, (Entries{{1, "bar"}, {2, "ring"}}));
  EXPECT_EQ(after("id,label,ra\n-,text,deg\n7,ring,1\n", {{1, "bar"}}),
            "id,label,ra\n-,text,deg\n7,bar,1\n");
  EXPECT_EQ(open().read().strangers, io::Texts());
}

TEST_F(KeptLabels, AnyRunOfLabelsIsReadBackAndLeavesTheUsersColumn) {
  const io::Texts names{"", "a", "-2.5", "=1+1", "<b>\"é\", x", "#b", "x;y|z", "two words"};
  Random random(5);
  for (const char* separator : {",", ";", "\t", "|"}) {
    std::filesystem::remove("l.csv.journal");
    io::write_file("l.csv",
                   io::replaced("id,label,own\n7,,-1.5\n007,,\"p\"\"q\"\n", ",", separator));
    Entries given;
    for (int step = 0; step < 25; ++step) {
      const auto row = static_cast<Index>(random.bits() % ids.size());
      open().set({{row, given[row] = names[random.bits() % names.size()]}});
      std::erase_if(given, [](const auto& entry) { return entry.second.empty(); });
      const io::LabelFile::State state = open().inspect();
      ASSERT_EQ(state.labels, given) << io::read_file("l.csv");
      ASSERT_EQ(state.warnings(""), io::Texts());
    }
    EXPECT_TRUE(contains(io::read_file("l.csv"), fmt::format("{}-1.5\n007", separator)));
    EXPECT_TRUE(contains(io::read_file("l.csv"), "\"p\"\"q\"\n"));
  }
}

TEST_F(KeptLabels, ALabelThatWouldNotSurviveChangesNothing) {
  const std::string saved = after("id,label\n7,bar\n", {{0, "ring"}});
  const std::string journal = io::read_file("l.csv.journal");
  EXPECT_TRUE(fails_with("choose another", [&] { open().set({{1, "NaN"}}); }));
  EXPECT_EQ(io::read_file("l.csv"), saved);
  EXPECT_EQ(io::read_file("l.csv.journal"), journal);
}

TEST_F(KeptLabels, KeepTheirLinkAndModeAndFollowTheirFolder) {
  namespace fs = std::filesystem;
  constexpr auto kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::create_directory("a");
  io::write_file("real.csv", "id,label\n");
  fs::permissions("real.csv", kPrivate);
  fs::create_symlink("../real.csv", "a/l.csv");
  open("a/l.csv").set({{1, "bar"}});
  EXPECT_TRUE(fs::is_symlink("a/l.csv"));
  EXPECT_EQ(io::read_file("real.csv"), "id,label\n7,bar\n");
  EXPECT_EQ(fs::status("real.csv").permissions(), kPrivate);
  EXPECT_EQ(fs::status("real.csv.journal").permissions(), kPrivate);

  io::LabelFile file = open("b/l.csv");
  file.set({{0, "a"}});
  fs::rename("b", "c");
  EXPECT_EQ(file.set({{1, "b"}}).labels, (Entries{{0, "a"}, {1, "b"}}));
  EXPECT_EQ(io::read_file("c/l.csv"), "id,label\n007,a\n7,b\n");
  fs::remove_all("c");
  EXPECT_TRUE(fails_with("its folder is gone", [&] { file.set({{2, "c"}}); }));
  EXPECT_EQ(names_in("."), (Names{"a", "real.csv", "real.csv.journal"}));
}

TEST_F(KeptLabels, ThatASpreadsheetLosesAreOfferedBack) {
  io::write_file("l.csv", "id,label\n\"a,b\",typed\n");
  open().set({{0, "a"}, {1, "b"}, {3, "c"}});
  open().set({{1, "newer"}, {2, "d"}});
  io::append_to_file("l.csv.journal", R"({"id":"7","lab)");  // A power cut.
  open().set({{2, ""}});
  io::write_file("l.csv", "id,label\n007,a\n7,b\n1.23765E+18,c\n");
  io::LabelFile::State state = open().read();
  EXPECT_EQ(state.labels, (Entries{{0, "a"}, {1, "b"}}));
  EXPECT_EQ(state.gone, (Entries{{3, "c"}, {4, "typed"}}));
  EXPECT_EQ(state.changed, (Entries{{1, "newer"}}));
  EXPECT_EQ(state.strangers, io::Texts{"1.23765E+18"});

  io::Texts notes;
  io::read_categories("l.csv", ids, "", "", notes, crcs);
  EXPECT_TRUE(contains(notes.at(0), "2 labels have gone"));
  EXPECT_EQ(notes.size(), 3U);

  state.gone.merge(state.changed);
  state = open().set(state.gone);
  EXPECT_EQ(state.labels, (Entries{{0, "a"}, {1, "newer"}, {3, "c"}, {4, "typed"}}));
  EXPECT_EQ(state.warnings(""), io::Texts());
  std::filesystem::remove("l.csv");
  EXPECT_EQ(open().read().gone, state.labels);
}

TEST_F(KeptLabels, StayWithTheirImagesWhenIdsCoincide) {
  open().set({{0, "a"}, {1, "b"}, {4, "same"}});
  io::LabelFile other("l.csv", ids, other_crcs);
  EXPECT_EQ(other.read().labels, (Entries{{4, "same"}}));
  EXPECT_EQ(other.set({{1, "theirs"}}).foreign, (Entries{{0, "a"}}));
  io::Texts notes;
  EXPECT_EQ(io::read_categories("l.csv", ids, "", "", notes, other_crcs).names,
            (io::Texts{"same", "theirs"}));
  EXPECT_TRUE(contains(notes.at(0), "other images"));

  const io::LabelFile::State back = open().read();
  EXPECT_EQ(back.labels, (Entries{{0, "a"}, {4, "same"}}));
  EXPECT_EQ(back.gone, (Entries{{1, "b"}}));
}

TEST_F(KeptLabels, AColumnOfChecksumsDoesTheSameInAnyTable) {
  io::write_file("t.csv", "id,label,image_crc\n007,a,10\n7,b,21.0\n=x,c,\n");
  io::Texts notes;
  EXPECT_EQ(io::read_categories("t.csv", ids, "", "", notes, crcs).names, (io::Texts{"a", "c"}));
  EXPECT_TRUE(contains(notes.at(0), "1 rows are of other images"));
  EXPECT_EQ(open("t.csv").read().foreign, (Entries{{1, "b"}}));
}

TEST_F(KeptLabels, KeepTheirKeysAndOneSpelling) {
  open().set_key("spiral", true);
  open().set_key("unused", true);
  open().set({{0, "étoile"}, {1, "Spiral"}});
  io::append_to_file("l.csv", "=x,E\u0301TOILE\n\"a,b\",added\n");
  EXPECT_EQ(open().read().keys, (io::Texts{"spiral", "unused", "étoile", "added"}));
  EXPECT_EQ(open().read().labels,
            (Entries{{0, "étoile"}, {1, "spiral"}, {2, "étoile"}, {4, "added"}}));
  open().set_key("spiral", false);
  open().set_key("unused", false);
  EXPECT_EQ(open().set_key("ring", true).keys, (io::Texts{"spiral", "ring", "étoile", "added"}));
}

TEST_F(KeptLabels, ALabelStandsForItsTabUntilAnyoneElseWrites) {
  open().set({{0, "a"}, {1, "a"}, {2, "a"}}, "one");
  open().set({{0, "a"}}, "two");
  io::write_file("l.csv", io::replaced(io::read_file("l.csv"), "\n7,a", "\n7,b"));
  EXPECT_FALSE(open().stands(0, "a", "one"));
  EXPECT_FALSE(open().stands(1, "a", "one"));
  EXPECT_TRUE(open().stands(2, "a", "one"));
}

TEST_F(KeptLabels, SpellingsOfOneLabelOrIdAreOneButHubbleTypesKeepTheirCase) {
  ids = {"Boo\u0308tes", "Kröte", "c", "d", "e", "f", "g"};
  io::write_file("t.csv",
                 "id,label\nBoötes,Ring\nKro\u0308te,ring\nc,ring\nd,SBc\ne,Sbc\nf,é\ng,e\u0301\n");
  EXPECT_EQ(io::label_key("Ｒｉｎｇ."), io::label_key("ring"));
  io::Texts notes;
  const io::Categories found = io::read_categories("t.csv", ids, "", "", notes);
  EXPECT_EQ(found.names, (io::Texts{"SBc", "Sbc", "ring", "é"}));
  EXPECT_EQ(found.of, (std::vector<std::int16_t>{2, 2, 2, 0, 1, 3, 3}));
  EXPECT_EQ(notes.size(), 2U);
  EXPECT_EQ(io::read_labels("t.csv", ids).notes, notes);
}

TEST_F(KeptLabels, ANumberIsNeverGuardedAndOneThatWasIsStillRead) {
  EXPECT_EQ(io::format_csv({{"a", io::Texts{"-2.5031", "+1e3", "-inf", "-1+1", "@1"}}}, false),
            "-2.5031\n+1e3\n'-inf\n'-1+1\n'@1\n");
  io::write_file("t.csv", "id,ttype\n7,'-2.5\n");
  EXPECT_EQ(io::read_labels("t.csv", ids).labels.at(1).value_or(Label()).ttype, -2.5);
}

}  // namespace
}  // namespace vqmorph::test
