#pragma once

#include <string>

namespace loupe::remote {

/// As the AWS command line finds them: in the variables, and then in the profile's parts of its two files.
struct AwsSettings {
    /// Without keys, requests are anonymous.
    std::string access_key;
    std::string secret_key;
    std::string session_token;
    std::string region;
    /// Empty for AWS itself.
    std::string endpoint;

    /// Throws InvalidArgument if AWS_PROFILE names a profile that neither file has.
    static AwsSettings find();
};

}  // namespace loupe::remote
