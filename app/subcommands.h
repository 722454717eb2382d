#pragma once

#include <array>
#include <string_view>

#include "app/options.h"

// The subcommands, and what `--help` says of them.
namespace loupe::app {

struct Subcommand {
    Options::Command command;
    std::string_view name;
    const char* summary;
    const char* examples;
};

inline constexpr std::array subcommands{
    Subcommand{Options::Command::List, "ls", "List the tensors of a file",
               "  tensorloupe ls model.safetensors\n"
               "  tensorloupe ls scan.h5 --json"},
    Subcommand{Options::Command::Cat, "cat", "Print a tensor, or a view of it",
               "  tensorloupe cat model.safetensors::wte.weight -v 'x[:3, :5]'\n"
               "  tensorloupe cat a.npy -v 'x.reshape(12, -1)[3]' --json"},
    Subcommand{Options::Command::Export, "export", "Write a tensor, a view or a whole file in another format",
               "  tensorloupe export model.pt -o model.safetensors\n"
               "  tensorloupe export scan.h5 -t entry/data -v 'x[:, :, 40].T' -o slice.npy"},
    Subcommand{Options::Command::Edit, "edit", "Change values, tensors or attributes, and save the file atomically",
               "  tensorloupe edit a.npy -e 'x[0, 5] = 1.5' -e 'x.reshape(12, -1)[3] = 0'\n"
               "  tensorloupe edit scan.h5 --rename old=new -t new -e 'x[isnan(x)] = 0' --attr units=mm\n"
               "  tensorloupe edit huge.npy -e 'x[-1, -1] = 5' --patch\n"
               "  tensorloupe edit model.safetensors -t ln_f.bias -e 'x[...] = 0' -o new.safetensors"},
    Subcommand{Options::Command::Stats, "stats", "Give the range, mean, deviation and NaN count of each tensor",
               "  tensorloupe stats model.safetensors\n"
               "  tensorloupe stats scan.h5 -t entry/data -v 'x[:, :, 40]' --json --histogram"},
    Subcommand{Options::Command::Find, "find", "Count and list the elements that meet a condition",
               "  tensorloupe find model.safetensors --where 'isnan(x)'\n"
               "  tensorloupe find a.npy -v 'x.T' --where 'abs(x) > 6' --limit 10 --json"},
    Subcommand{Options::Command::Diff, "diff", "Compare two tensors or two whole files, and print what differs",
               "  tensorloupe diff tuned.safetensors base.safetensors\n"
               "  tensorloupe diff port.npz reference.pt::state_dict --prefix auto --rtol 1e-5 --atol 1e-8\n"
               "  tensorloupe diff a.h5::fc/kernel b.pt::fc.weight --view-b x.T --json\n"
               "  tensorloupe diff dump.bin reference.npy --dtype float32"},
    Subcommand{Options::Command::Devices, "devices", "List the CPU and the GPUs, or say why no GPU can be used",
               "  tensorloupe devices\n"
               "  tensorloupe devices --json"},
};

/// What `tensorloupe --help` ends with.
inline constexpr const char* overview =
    "Without a subcommand, the window opens:\n"
    "  tensorloupe [FILE...] [OPTIONS]\n"
    "  -t,--tensor NAME            The tensor to show first\n"
    "  -v,--view VIEW              The view to show it in\n"
    "  --mode MODE                 values, heatmap, image, lines or tiles\n"
    "  --compare                   Open two files as a comparison\n"
    "  --new-window                Do not hand the files to a window that is running\n"
    "  --screenshot OUT.png        Save a picture of the window, and exit\n"
    "It also takes the options for resources, and for files without a header, as ls does.\n"
    "\n"
    "Examples:\n"
    "  tensorloupe                                     Try the samples\n"
    "  tensorloupe model.safetensors                   Browse a checkpoint\n"
    "  tensorloupe scan.h5::entry/data -v 'x[40].T'    Look at one slice\n"
    "  tensorloupe hf://openai-community/gpt2          Browse a model without downloading it\n"
    "  tensorloupe a.bin --dtype uint8 --shape 480,-1  Look at bare bytes\n"
    "  tensorloupe ls model.safetensors                List its tensors\n"
    "  tensorloupe find model.pt --where 'isnan(x)'    Find every NaN\n"
    "  tensorloupe diff new.safetensors old.pt         See what differs\n"
    "  tensorloupe export model.pt -o new.safetensors  Convert it\n"
    "\n"
    "FILE is a NumPy, safetensors, PyTorch, HDF5, GGUF, Zarr, ONNX, Vertex AI or text file, or bare\n"
    "elements with --dtype. It may be an http(s)://, s3:// or hf:// URL.\n"
    "FILE::NAME is short for FILE -t NAME.\n"
    "VIEW is a NumPy expression on x, such as 'x.reshape(12, 64, -1)[3].T'.\n"
    "The exit status is 0 on success, 1 if `diff` finds a difference or `find` finds nothing,\n"
    "and 2 on an error.\n"
    "`tensorloupe SUBCOMMAND --help` gives its options and examples.";

}  // namespace loupe::app
