#include "reference/ops/families.h"
#include "reference/ops/ml/ml.h"

namespace conformance {

void register_ml_operators(Registry& registry) {
  registry.add(kMlDomain, "ArrayFeatureExtractor", {1}, array_feature_extractor);
  registry.add(kMlDomain, "Binarizer", {1}, binarizer);
  registry.add(kMlDomain, "CastMap", {1}, cast_map);
  registry.add(kMlDomain, "CategoryMapper", {1}, category_mapper);
  registry.add(kMlDomain, "DictVectorizer", {1}, dict_vectorizer);
  registry.add(kMlDomain, "FeatureVectorizer", {1}, feature_vectorizer);
  registry.add(kMlDomain, "Imputer", {1}, imputer);
  registry.add(kMlDomain, "LabelEncoder", {1}, label_encoder_1);
  registry.add(kMlDomain, "LabelEncoder", {2, 4}, label_encoder);
  registry.add(kMlDomain, "LinearClassifier", {1}, linear_classifier);
  registry.add(kMlDomain, "LinearRegressor", {1}, linear_regressor);
  registry.add(kMlDomain, "Normalizer", {1}, normalizer);
  registry.add(kMlDomain, "OneHotEncoder", {1}, one_hot_encoder);
  registry.add(kMlDomain, "SVMClassifier", {1}, svm_classifier);
  registry.add(kMlDomain, "SVMRegressor", {1}, svm_regressor);
  registry.add(kMlDomain, "Scaler", {1}, scaler);
  registry.add(kMlDomain, "TreeEnsemble", {5}, tree_ensemble);
  registry.add(kMlDomain, "TreeEnsembleClassifier", {1, 3, 5}, tree_ensemble_classifier);
  registry.add(kMlDomain, "TreeEnsembleRegressor", {1, 3, 5}, tree_ensemble_regressor);
  registry.add(kMlDomain, "ZipMap", {1}, zip_map);
}

}  // namespace conformance
