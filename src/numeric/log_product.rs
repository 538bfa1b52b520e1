//! Sums of logarithms, computed as products.

/// The smallest factor that [`LogProduct::multiply`] takes.
pub(crate) const SMALLEST_FACTOR: f64 = 1e-150;

/// Σ ln pᵢ for probabilities pᵢ. It takes a logarithm only when the product nears underflow.
#[derive(Clone, Copy)]
pub(crate) struct LogProduct {
    log: f64,
    product: f64,
}

impl LogProduct {
    pub const ONE: Self = Self { log: 0.0, product: 1.0 };

    #[inline(always)]
    pub fn of(probability: f64) -> Self {
        Self { log: 0.0, product: probability }
    }

    #[inline(always)]
    pub fn of_log(log: f64) -> Self {
        Self { log, product: 1.0 }
    }

    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        self.add_log(other.log);
        self.multiply(other.product);
    }

    #[inline(always)]
    pub fn multiply(&mut self, probability: f64) {
        self.product *= probability;
        if self.product < SMALLEST_FACTOR {
            *self = self.folded();
        }
    }

    #[inline(always)]
    pub fn add_log(&mut self, log: f64) {
        self.log += log;
    }

    pub fn ln(self) -> f64 {
        self.log + self.product.ln()
    }

    #[cold]
    fn folded(self) -> Self {
        Self { log: self.ln(), product: 1.0 }
    }
}
