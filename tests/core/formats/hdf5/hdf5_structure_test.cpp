#include <QTest>

#include "core/document/document.h"
#include "core/source/chunk_cache.h"
#include "tests/core/formats/hdf5/saving.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// The one dataset that a dimension scale refers back to. Containers hide that attribute.
std::string user_of_scale(const Sample& sample, const char* scale) {
    const Id file = sample.open_with_library();
    const Id users(H5Aopen_by_name(file, scale, "REFERENCE_LIST", H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Id(H5Aget_space(users))) != 1) return "";
    const Id type(H5Tcreate(H5T_COMPOUND, sizeof(hobj_ref_t)));
    check(H5Tinsert(type, "dataset", 0, H5T_STD_REF_OBJ));
    hobj_ref_t user = 0;
    check(H5Aread(users, type, &user));
    std::array<char, 64> name{};
    H5Rget_name(file, H5R_OBJECT, &user, name.data(), name.size());
    return name.data();
}

}  // namespace

class Hdf5StructureTest : public QObject {
    Q_OBJECT

private slots:
    void the_structure_can_be_edited() {
        using Kind = StructureEdit::Kind;
        for (const bool in_place : {false, true}) {
            const Sample sample(write_with_scale, {in_place, 512});
            const auto old = sample.open();
            const SourcePtr texts = source_of(Tensor::from_data_and_shape(std::vector<std::string>{"a", "ß"}, {2}));
            const Tensor halves = random_bits({2, 3}, DType::Float16);
            save(sample, *old, {},
                 {{Kind::Add, "new/deep/copy", "", old->open("w").storage},
                  {Kind::Add, "texts", "", texts},
                  {Kind::Rename, "new", "größe/old"},
                  {Kind::Replace, "w", "", source_of(halves.view().make_contiguous())},
                  {Kind::Replace, "x", "", source_of(Tensor::from_data_and_shape<double>({7, 8, 9}, {3}))},
                  {Kind::SetAttribute, "x", "units", text_source("km")},
                  {Kind::SetAttribute, "", "kept", texts},
                  {Kind::SetAttribute, "", "dropped", texts},
                  {Kind::RemoveAttribute, "", "dropped"}},
                 in_place);
            const auto saved = sample.open();
            const Tensor copy = sample.reference("größe/old/deep/copy", DType::Int32);
            QVERIFY(same_bits(copy.view(), random_bits({2, 3}, DType::Int32).view()));
            QVERIFY(same_bits(sample.reference("w", DType::Float16).view(), halves.view()));
            QCOMPARE(saved->open("w").storage_text, "1×3 chunks, shuffle, gzip");
            QCOMPARE(text_of(*saved->open("texts").storage), "'a' 'ß'");
            QCOMPARE(second_axis_of(*saved, "w"), "x km 7.0 8.0 9.0");
            QCOMPARE(user_of_scale(sample, "x"), "/w");
            QCOMPARE(saved->attributes("").size(), 1U);

            QVERIFY(fails_with(ErrorKind::InvalidArgument, "into itself", [&] {
                save(sample, *saved, {}, {{Kind::Rename, "größe", "größe/old/in"}});
            }));
            QVERIFY(!saved->obstacle({Kind::Rename, "w", "a//b"}).empty());
            QVERIFY(!saved->obstacle({Kind::Add, "q", "", source_of(Tensor::zeros({1}, DType::Int4))}).empty());
            save(sample, *saved, {}, {{Kind::Remove, "x"}, {Kind::Remove, "größe"}, {Kind::Add, "e", "", texts}});
            QCOMPARE(entries_by_name(*sample.open()).size(), 3U);
            QVERIFY(sample.open()->attributes("w").empty());
        }
    }

    void soft_links_follow_a_rename() {
        using Kind = StructureEdit::Kind;
        const Sample sample([](hid_t file) {
            write_dataset(create_group(file, "g"), "w", Tensor::from_data_and_shape<int>({4, 5}, {2}).view());
            for (const auto& [name, target] : {std::pair{"whole", "/g/w"},
                                               {"g/near", "w"},
                                               {"g/leaves", "./near"},
                                               {"alias", "g"},
                                               {"through", "alias/w"}})
                check(H5Lcreate_soft(target, file, name, H5P_DEFAULT, H5P_DEFAULT));
        });
        save(sample, *sample.open(), {},
             {{Kind::Rename, "g/leaves", "left"}, {Kind::Rename, "g/w", "g/v"}, {Kind::Rename, "g", "h/i"}});
        for (const char* name : {"whole", "h/i/near", "left", "alias/v", "through"})
            QCOMPARE(sample.reference(name, DType::Int32).view().to_vector<int>(), std::vector({4, 5}));
    }

    void an_edit_that_would_strand_what_leads_to_a_dataset_is_refused() {
        using Kind = StructureEdit::Kind;
        const Tensor values = Tensor::from_data_and_shape<int>({4, 5}, {2});
        const Sample sample([&](hid_t file) {
            for (const char* name : {"linked", "listed", "noted", "source"}) write_dataset(file, name, values.view());
            check(H5Lcreate_hard(file, "linked", file, "twin", H5P_DEFAULT, H5P_DEFAULT));
            hobj_ref_t reference = 0;
            check(H5Rcreate(&reference, file, "listed", H5R_OBJECT, -1));
            const Id list = write_raw(file, "list", H5T_STD_REF_OBJ, {1}, &reference);
            check(H5Rcreate(&reference, file, "noted", H5R_OBJECT, -1));
            write_attribute(list, "note", H5T_STD_REF_OBJ, space_for({}), &reference);
            create_dataset(file, "virtual", H5T_NATIVE_INT, {2}, [](hid_t creation) {
                check(H5Pset_virtual(creation, space_for({2}), ".", "source", space_for({2})));
            });
        });
        const auto old = sample.open();
        const auto replace = [&](const char* name) {
            return StructureEdit{Kind::Replace, name, "", text_source("new")};
        };
        const auto is_refused = [&](const StructureEdit& edit, const char* cause) {
            return fails_with(ErrorKind::NotImplemented, cause, [&] { save(sample, *old, {}, {edit}); });
        };
        QVERIFY(is_refused(replace("linked"), "'twin'"));
        QVERIFY(is_refused(replace("listed"), "'list' refers to it"));
        QVERIFY(is_refused(replace("noted"), "the attribute 'note' of '/list' refers to it"));
        QVERIFY(is_refused(replace("list"), "would become text"));
        QVERIFY(is_refused({Kind::Rename, "source", "other"}, "the virtual dataset 'virtual'"));
        save(sample, *old, {}, {{Kind::Remove, "twin"}, replace("linked"), {Kind::Remove, "list"}, replace("listed")});
        QCOMPARE(text_of(*sample.open()->open("listed").storage), "'new'");
    }

    void a_duplicate_is_attached_to_the_scales_of_its_original() {
        const Sample sample(write_with_scale);
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        document->apply({Step::Kind::Duplicate, "w", "copy"});
        document->apply({Step::Kind::Delete, "w"});
        Progress progress;
        document->save(progress);
        QCOMPARE(second_axis_of(*sample.open(), "copy"), "x m 4 5 6");
        QCOMPARE(user_of_scale(sample, "x"), "/copy");
    }

    void the_old_values_of_a_replaced_dataset_cannot_be_edited_through_a_link() {
        const Sample sample([](hid_t file) {
            write_with_scale(file);
            check(H5Lcreate_soft("/w", file, "link", H5P_DEFAULT, H5P_DEFAULT));
        });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        document->apply({Step::Kind::Statement, "w", "x = x.T"});
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "another name of 'w'", [&] {
            document->apply({Step::Kind::Statement, "link", "x[0] = 1"});
        }));
    }

    void a_netcdf_dimension_stays_while_it_is_used() {
        using Kind = StructureEdit::Kind;
        const Sample sample([](hid_t file) {
            write_with_scale(file);
            const int number = 0;
            write_attribute(Id(H5Dopen2(file, "x", H5P_DEFAULT)), "_Netcdf4Dimid", H5T_NATIVE_INT, space_for({}),
                            &number);
        });
        const auto old = sample.open();
        for (const Kind kind : {Kind::Remove, Kind::Replace}) {
            QVERIFY(fails_with(ErrorKind::NotImplemented, "a netCDF dimension of 'w'", [&] {
                save(sample, *old, {}, {{kind, "x", "", text_source("new")}});
            }));
        }
        save(sample, *old, {}, {{Kind::Remove, "w"}, {Kind::Remove, "x"}});
        QVERIFY(entries_by_name(*sample.open()).empty());
    }
};

QTEST_APPLESS_MAIN(Hdf5StructureTest)
#include "hdf5_structure_test.moc"
