#include <fmt/core.h>

#include <QTest>

#include <array>
#include <future>
#include <limits>
#include <map>
#include <set>

#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;

namespace {

using Entries = std::map<std::string, Entry>;

std::map<std::string, std::string> attributes_of(const Container& container, const std::string& name) {
    std::map<std::string, std::string> texts;
    for (const Attribute& attribute : container.attributes(name)) texts[attribute.name] = attribute.value;
    return texts;
}

bool holds(const std::string& text, std::string_view words) {
    if (text.find(words) != std::string::npos) return true;
    fmt::print("expected \"{}\" in: {}\n", words, text);
    return false;
}

Id add_values(hid_t parent, const std::string& name, const Options& options = {}) {
    return write_dataset(parent, name, random_bits({2, 3}, DType::Float32).view(), options);
}

void link_softly(hid_t file, const std::string& name, const std::string& target) {
    check(H5Lcreate_soft(target.c_str(), file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void link_hard(hid_t file, const std::string& name, const std::string& target) {
    check(H5Lcreate_hard(file, target.c_str(), file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

Options taken_from(const std::string& file, const std::string& name) {
    return [=](hid_t creation) {
        check(H5Pset_virtual(creation, space_for({2, 3}), file.c_str(), name.c_str(), space_for({2, 3})));
    };
}

}  // namespace

class Hdf5ContentsTest : public QObject {
    Q_OBJECT

private slots:
    void entries_have_their_paths_shapes_and_dtypes() {
        const Sample sample([](hid_t file) {
            add_values(create_group(file, "größe"), "w");
            add_values(file, "caf\xe9");
            check(H5Tcommit2(file, "a type", string_type(3), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        });
        const auto container = sample.open();
        const Entries entries = entries_by_name(*container);
        QCOMPARE(entries.size(), 3U);
        QVERIFY(entries.at("größe").is_group);
        QCOMPARE(entries.at("größe/w").dtype_name, "float32");
        QVERIFY(entries.at("größe/w").shape == Shape({2, 3}) && entries.at("caf\\xe9").error.empty());
        QCOMPARE(container->open("caf\\xe9").layout, Layout::row_major({2, 3}));
        QCOMPARE(container->open("/größe/w").storage_id, container->open("größe/w").storage_id);
        for (const char* name : {"v", "v/w", "größe", "größe/w/x", "a type", ""}) {
            QVERIFY2(fails_with(ErrorKind::NotFound, sample.path() + ": ", [&] { container->open(name); }), name);
        }
    }

    void what_cannot_be_shown_says_why_and_hides_nothing() {
        const Sample sample([](hid_t file) {
            const Id null(H5Dcreate2(file, "float32", H5T_NATIVE_FLOAT, Id(H5Screate(H5S_NULL)), H5P_DEFAULT,
                                     H5P_DEFAULT, H5P_DEFAULT));
            add_values(file, "zfp", chunked({2, 2}, {32013}));
            add_values(file, "w");
        });
        const auto container = sample.open();
        const Entries entries = entries_by_name(*container);
        QCOMPARE(entries.at("float32").dtype_name, "float32");
        QVERIFY(holds(entries.at("float32").error, "null dataspace"));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "null dataspace", [&] { container->open("float32"); }));
        QVERIFY(holds(entries.at("zfp").error, "ZFP (filter 32013)"));
        QVERIFY(entries.at("w").error.empty());
    }

    void links_share_storage_and_may_dangle_or_loop() {
        const Sample sample([](hid_t file) {
            add_values(create_group(file, "g"), "w");
            add_values(file, "other");
            link_hard(file, "hard", "g/w");
            link_softly(file, "g/soft", "w");
            link_softly(file, "dangling", "/gone");
            link_softly(file, "loop", "/loop");
            link_softly(file, "alias", "/g");
            link_softly(file, "g/top", "/");
            link_hard(file, "g/self", "g");
        });
        const auto container = sample.open();
        const Entries entries = entries_by_name(*container);
        QCOMPARE(entries.size(), 6U + 2 * 4);
        QCOMPARE(entries.at("g/soft").link_target, "g/w");
        QCOMPARE(entries.at("g/self").link_target, "g");
        QCOMPARE(entries.at("g/top").link_target, "/");
        QVERIFY(holds(entries.at("dangling").error, "a link to gone, which does not exist"));
        QVERIFY(holds(entries.at("loop").error, "loop"));
        for (const char* name : {"hard", "g/soft", "alias/w", "g/self/self/w"}) {
            QCOMPARE(container->open(name).storage_id, container->open("g/w").storage_id);
        }
        QVERIFY(container->open("other").storage_id != container->open("g/w").storage_id);
    }

    void groups_that_all_link_to_each_other_are_listed_in_bounded_time() {
        constexpr int count = 12;  // They have 10^9 paths without a cycle.
        const Sample sample([](hid_t file) {
            for (int i = 0; i < count; ++i) add_values(create_group(file, fmt::format("{}", i)), "w");
            for (int i = 0; i < count * count; ++i) {
                link_hard(file, fmt::format("{}/{}", i / count, i % count), fmt::format("{}", i % count));
            }
        });
        const auto container = sample.open();
        std::set<std::string> storages;
        for (const auto& [name, entry] : entries_by_name(*container)) {
            if (!entry.is_group) storages.insert(container->open(name).storage_id);
        }
        QCOMPARE(std::ssize(storages), count);
    }

    void no_file_outside_the_folder_is_opened_unless_the_user_agrees() {
        const Sample other([](hid_t file) { add_values(file, "w"); });
        const Sample sample([&](hid_t file) {
            check(H5Lcreate_external(other.path().c_str(), "/w", file, "link", H5P_DEFAULT, H5P_DEFAULT));
            link_softly(file, "by way of the link", "/link");
            create_dataset(file, "raw", H5T_NATIVE_FLOAT, {2, 3},
                           [&](hid_t creation) { check(H5Pset_external(creation, other.path().c_str(), 0, 24)); });
            create_dataset(file, "virtual", H5T_NATIVE_FLOAT, {2, 3}, taken_from(other.path(), "w"));
            create_dataset(file, "virtual over raw", H5T_NATIVE_FLOAT, {2, 3}, taken_from(".", "raw"));
            create_dataset(file, "virtual over link", H5T_NATIVE_FLOAT, {2, 3}, taken_from(".", "link"));
        });
        const auto container = sample.open();
        const auto trusting = sample.open(true);
        const Entries entries = entries_by_name(*container);
        QCOMPARE(entries.size(), 6U);
        for (const auto& entry : entries) {
            const std::string& name = entry.first;
            QVERIFY(fails_with(ErrorKind::NotImplemented, "--follow-external", [&] { container->open(name); }));
            const StoredTensor tensor = trusting->open(name);
            QVERIFY(!tensor.read_only_reason.empty());
            const Tensor values = tensor.storage->read_all();
            QCOMPARE(same_bits(values.view(), other.reference("w", DType::Float32).view()), !name.ends_with("raw"));
        }
        for (const char* name : {"link", "raw", "virtual"}) QVERIFY(holds(entries.at(name).error, other.path()));
        QCOMPARE(entries.at("link").link_target, other.path() + "::/w");
    }

    void external_links_lead_through_the_files_of_a_folder() {
        const auto link_out = [](hid_t file, const char* name, const char* other, const char* target) {
            check(H5Lcreate_external(other, target, file, name, H5P_DEFAULT, H5P_DEFAULT));
        };
        const Sample other([&](hid_t file) {
            write_attribute(add_values(create_group(file, "g"), "w"), "units", string_type(1), space_for({}), "m");
            link_out(file, "back", "./a.h5", "/");
        });
        const Sample sample([&](hid_t file) {
            add_values(file, "w");
            link_out(file, "b", "b.h5", "/");
            link_out(file, "gone", "c.h5", "/w");
            link_out(file, "loop", "a.h5", "loop");
            link_softly(file, "deep", "/b/g/w");
            create_dataset(file, "own source", H5T_NATIVE_FLOAT, {2, 3}, taken_from("a.h5", "own source"));
        });
        std::filesystem::copy_file(other.path(), sample.path("b.h5"));
        const auto container = sample.open();
        const Entries entries = entries_by_name(*container);
        QCOMPARE(entries.size(), 9U);
        QVERIFY(holds(entries.at("gone").error, "c.h5::/w, which does not exist"));
        QVERIFY(holds(entries.at("loop").error, "loop"));
        QCOMPARE(container->open("deep").storage_id, container->open("b/g/w").storage_id);
        QVERIFY(holds(container->open("deep").read_only_reason, "b.h5"));
        QCOMPARE(attributes_of(*container, "deep").at("units"), "m");
        QCOMPARE(container->open("b/back/w").storage_id, container->open("w").storage_id);
        QVERIFY(fails_with(ErrorKind::BadFile, "their own sources", [&] { container->open("own source"); }));
    }

    void a_virtual_dataset_within_its_file_is_read_only() {
        const Sample sample([](hid_t file) {
            add_values(file, "w");
            create_dataset(file, "virtual", H5T_NATIVE_FLOAT, {2, 3}, taken_from(".", "/w"));
        });
        const StoredTensor tensor = sample.open()->open("virtual");
        const Tensor values = tensor.storage->read(Region::all({2, 3}));
        QVERIFY(same_bits(values.view(), sample.reference("w", DType::Float32).view()));
        QVERIFY(holds(tensor.read_only_reason, "virtual"));
    }

    void a_large_group_is_listed_in_order_and_can_be_cancelled() {
        for (const Sample::Settings settings : {Sample::Settings{false}, {true}}) {
            std::vector<std::string> names;
            for (int i = 0; i < 2 * 4096 - 1; ++i) names.push_back(fmt::format("{:05}", i));
            const auto write = [&](hid_t file) {
                add_values(file, names.front());
                for (const std::string& name : std::span(names).subspan(1)) link_hard(file, name, names.front());
            };
            const Sample sample(write, settings);
            const auto container = sample.open();
            std::vector<std::string> listed;
            const auto add = [&](const Entry& entry) { listed.push_back(entry.name); };
            container->list("", add, {});
            QVERIFY(listed == names);

            // Another thread can use the file while an entry is being delivered.
            std::stop_source stop;
            int delivered = 0;
            const auto stop_at_once = [&](const Entry& entry) {
                std::async(std::launch::async, [&] { container->open(entry.name); }).get();
                ++delivered;
                stop.request_stop();
            };
            QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { container->list("", stop_at_once, stop.get_token()); }));
            QCOMPARE(delivered, 1);
        }
    }

    void a_damaged_header_hides_no_other_entry() {
        const auto write = [](hid_t file) {
            add_values(file, "a");
            add_values(file, "b");
        };
        const Sample sample(write, {true});
        sample.overwrite(static_cast<std::int64_t>(sample.bytes().rfind("OHDR")) + 30, "broken");
        const Entries entries = entries_by_name(*sample.open());
        QVERIFY(entries.at("a").error.empty() && !entries.at("b").error.empty());
        QVERIFY(fails_with(ErrorKind::BadFile, sample.path() + ": b: ", [&] { sample.open()->open("b"); }));
    }

    void attributes_read_as_text() {
        const Sample sample([](hid_t file) {
            const Id dataset = add_values(file, "w");
            const std::array<const char*, 3> texts{"µm", nullptr, "z"};
            const std::array<std::uint8_t, 4> big_endian{0x3d, 0xcc, 0xcc, 0xcd};
            const std::vector<std::int64_t> numbers(100, std::numeric_limits<std::int64_t>::max());
            const std::vector<std::int8_t> ones(100, 1);
            const Id padded = string_type(4);
            check(H5Tset_strpad(padded, H5T_STR_SPACEPAD));
            write_attribute(file, "title", string_type(3), space_for({}), "abc");
            write_attribute(dataset, "units", string_type(H5T_VARIABLE), space_for({1}), texts.data());
            write_attribute(dataset, "labels", string_type(H5T_VARIABLE), space_for({3}), texts.data());
            write_attribute(dataset, "padded", padded, space_for({2}), "a   bcde");
            write_attribute(dataset, "scale", H5T_IEEE_F32BE, space_for({}), big_endian.data());
            write_attribute(dataset, "id", H5T_NATIVE_INT64, space_for({}), numbers.data());
            write_attribute(dataset, "flags", type_for(DType::Bool), space_for({1, 2}), ones.data());
            write_attribute(dataset, "long", H5T_NATIVE_INT8, space_for({100}), ones.data());
            write_attribute(dataset, "null", H5T_NATIVE_FLOAT, Id(H5Screate(H5S_NULL)), nullptr);
            write_attribute(dataset, "ragged", Id(H5Tvlen_create(H5T_NATIVE_INT)), space_for({2}), nullptr);
        });
        QCOMPARE(attributes_of(*sample.open(), "").at("title"), "abc");
        const auto texts = attributes_of(*sample.open(), "w");
        QCOMPARE(texts.at("units"), "µm");
        QCOMPARE(texts.at("labels"), "['µm', '', 'z']");
        QCOMPARE(texts.at("padded"), "['a', 'bcde']");
        QCOMPARE(texts.at("scale"), "0.1");
        QCOMPARE(texts.at("id"), "9223372036854775807");
        QCOMPARE(texts.at("flags"), "[True, True] (1, 2)");
        QVERIFY(texts.at("long").ends_with("1, 1, …] (100,)"));
        QCOMPARE(texts.at("null"), "(empty float32)");
        QCOMPARE(texts.at("ragged"), "[[], []]");
    }

    void attributes_are_exact_whatever_their_size() {
        const Tensor large = random_bits({700'000}, DType::Int64);
        const auto write = [&](hid_t file) {
            write_attribute(file, "a", H5T_NATIVE_INT64, space_for(large.shape()), large.view().data());
            write_attribute(file, "b", string_type(4, H5T_CSET_ASCII), space_for({}), "ab\0?");
            write_attribute(file, "c", string_type(2, H5T_CSET_ASCII), space_for({}), "a\xe9");
            hobj_ref_t reference = 0;
            check(H5Rcreate(&reference, add_values(file, "w"), ".", H5R_OBJECT, -1));
            write_attribute(file, "d", H5T_STD_REF_OBJ, space_for({1}), &reference);
        };
        const Sample sample(write, {true});
        const std::vector<Attribute> attributes = sample.open()->attributes("");
        QVERIFY(same_bits(attributes.at(0).exact().view(), large.view()));
        QCOMPARE(attributes.at(1).exact().view().at({}), Scalar::from_text("ab"));
        QCOMPARE(attributes.at(2).exact().view().at({}), Scalar::from_text("a\xe9", DType::bytes(2)));
        QCOMPARE(attributes.at(3).exact().view().at({0}), Scalar::from_text("/w"));
    }

    void an_object_of_a_later_version_is_named_as_such() {
        const Sample sample([](hid_t file) { add_values(file, "w"); });
        // The version and class of a float type, and its first bit fields.
        sample.overwrite(static_cast<std::int64_t>(sample.bytes().find("\x11\x20\x1f")), "\xf1");
        QVERIFY(holds(entries_by_name(*sample.open()).at("w").error, "needs a newer HDF5"));
    }

    void a_bad_attribute_hides_no_other() {
        const Sample sample([](hid_t file) {
            const char* text = "lost";
            write_attribute(file, "a", string_type(H5T_VARIABLE), space_for({}), static_cast<const void*>(&text));
            write_attribute(file, "b", string_type(4), space_for({}), "kept");
        });
        sample.overwrite(static_cast<std::int64_t>(sample.bytes().find("GCOL")), "XXXX");
        const auto texts = attributes_of(*sample.open(), "");
        QVERIFY(holds(texts.at("a"), "cannot be read"));
        QCOMPARE(texts.at("b"), "kept");
    }
};

QTEST_APPLESS_MAIN(Hdf5ContentsTest)
#include "hdf5_contents_test.moc"
