#![no_main]

dissent_fuzz::target!("bignum", bignum);
