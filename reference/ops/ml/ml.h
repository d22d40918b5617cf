#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

// categories.cpp
Outputs cast_map(const Call& call);
Outputs category_mapper(const Call& call);
Outputs dict_vectorizer(const Call& call);
Outputs label_encoder(const Call& call);
Outputs label_encoder_1(const Call& call);
Outputs one_hot_encoder(const Call& call);
Outputs zip_map(const Call& call);

// features.cpp
Outputs array_feature_extractor(const Call& call);
Outputs binarizer(const Call& call);
Outputs feature_vectorizer(const Call& call);
Outputs imputer(const Call& call);
Outputs normalizer(const Call& call);
Outputs scaler(const Call& call);

// linear.cpp
Outputs linear_classifier(const Call& call);
Outputs linear_regressor(const Call& call);

// svm.cpp
Outputs svm_classifier(const Call& call);
Outputs svm_regressor(const Call& call);

// trees.cpp
Outputs tree_ensemble(const Call& call);
Outputs tree_ensemble_classifier(const Call& call);
Outputs tree_ensemble_regressor(const Call& call);

}  // namespace conformance
