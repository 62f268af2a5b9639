"""Training MCESTA: tune the encoder, freeze it, and choose τ."""
