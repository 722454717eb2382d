#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "core/formats/container.h"
#include "core/formats/pickle/array.h"
#include "core/formats/pickle/graph.h"

namespace loupe::pickle {

/// A tensor that a pickled object stands for.
struct Leaf {
    /// Its name is only what follows that of the object: "", " (codes)", "/0".
    Entry entry;
    /// Goes with the entry's error.
    ErrorKind error_kind = ErrorKind::BadFile;
    /// One of these two gives the values.
    std::optional<Array> array;
    std::function<StoredTensor()> compute;
    /// Python that gets it from the object, such as ".int_repr()".
    std::string python;
    /// Whether that gives a torch.Tensor, and not a NumPy array.
    bool is_torch = false;

    static Leaf of(Array array, std::string suffix = "", std::string python = "");
};

struct Recognition {
    std::vector<Leaf> leaves;
    /// What the object holds besides.
    std::optional<Value> state;
};

/// Knows which objects of a graph are tensors.
class Recogniser {
public:
    virtual ~Recogniser() = default;

    /// It is quick, and throws nothing.
    virtual bool is_tensor(Value value) const = 0;
    /// An Error, which lacks the file's name, disables only this tensor.
    virtual Recognition describe(Value value) = 0;
};

/// The tensors of pickles by name, in groups. Every other value is an attribute of its group.
/// Once it is filled, it is safe from several threads.
class Tree {
public:
    struct Item {
        /// The full one.
        std::string name;
        std::size_t parent = 0;
        /// Python that gets the object from that of the parent, if that is known.
        std::optional<std::string> python;
        /// Null for a group.
        const Leaf* leaf = nullptr;
        /// Why a group has no contents.
        std::string error;
        std::vector<std::size_t> children;
        std::vector<Attribute> remarks;
        std::vector<std::pair<std::string, Value>> values;
    };

    /// `file_name` is for messages.
    explicit Tree(std::string file_name) : file_name_(std::move(file_name)) {}
    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;

    /// Adds all that `root` holds, under `name`. With "", that goes at the top. NumPy's arrays need no recogniser.
    /// Throws BadFile past a limit.
    void add(const std::string& name, Value root, const Origin& origin, Recogniser& recogniser);
    void add_remark(Attribute remark) { items_.front().remarks.push_back(std::move(remark)); }

    bool has_tensors() const { return items_.size() > 1; }
    bool has(const std::string& name) const { return by_name_.contains(name); }
    // As in Container.
    void list(const std::string& group, const std::function<void(Entry)>& found, const std::stop_token& stop) const;
    StoredTensor open(const std::string& name) const;
    std::vector<Attribute> attributes(const std::string& name) const;

    /// Throws as `open` does.
    const Leaf& leaf(const std::string& name) const;
    /// Python that gets a tensor from the root, such as "['model'].fc.weight". Throws NotImplemented if there is none.
    std::string python_path(const std::string& name) const;

private:
    class Walk;

    const Item& find(const std::string& name) const;

    std::string file_name_;
    /// The top comes first. It is not in `by_name_`, where "" is a tensor without a name.
    std::deque<Item> items_{Item{.python = ""}};
    /// Its keys point into `items_`.
    std::unordered_map<std::string_view, std::size_t> by_name_;
    std::deque<Recognition> recognitions_;
    std::vector<std::shared_ptr<const Graph>> graphs_;
};

}  // namespace loupe::pickle
