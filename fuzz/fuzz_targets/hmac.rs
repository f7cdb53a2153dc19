#![no_main]

dissent_fuzz::target!("hmac", hash);
