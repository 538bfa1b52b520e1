// General Dawid-Skene with the classes summed out.
data {
  int<lower=1> n_items, n_workers, n_classes, n_labels;
  array[n_labels] int<lower=1> item, worker, label;
  // The counts that the prior adds to every cell, and to the diagonal besides.
  real<lower=0> every, on_diagonal;
}
parameters {
  simplex[n_classes] tau;
  array[n_workers, n_classes] simplex[n_classes] pi;
}
model {
  // One vector over the classes for each worker and label, so that a label is one addition.
  array[n_workers, n_classes] vector[n_classes] evidence;
  for (j in 1:n_workers) {
    for (l in 1:n_classes) {
      evidence[j, l] = log(to_vector(pi[j, :, l]));
      if (every > 0) {
        target += every * sum(evidence[j, l]) + on_diagonal * evidence[j, l, l];
      }
    }
  }
  array[n_items] vector[n_classes] joint = rep_array(log(tau), n_items);
  target += every * sum(log(tau));
  for (n in 1:n_labels) {
    joint[item[n]] += evidence[worker[n], label[n]];
  }
  for (i in 1:n_items) {
    target += log_sum_exp(joint[i]);
  }
}
