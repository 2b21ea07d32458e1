fn per_element(err, y0, y1, atol, rtol) = err / atol
fn short(err) = 1

model b { state x; x' = 1; solve { t1 = 1; rtoll = 1 } }           # expect error[unknown-key]: did you mean `rtol`
model c { state x; x' = 1; solve { t1 = 1; t1 = 2 } }              # expect error[duplicate-name]: set twice
model d { state x; x' = 1; solve { t1 = 1; method = dopri } }      # expect error[unknown-name]: did you mean `dopri5`
model e { state x; x' = 1; solve { t1 = 1; method = rk4 } }        # expect error[missing-key]: needs a fixed step
model f { state x; x' = 1; solve { t1 = x } }                      # expect error[misplaced]: cannot use a state
model g { state x; x' = 1; solve { t1 = 1; atol = [1, 2] } }       # expect error[shape]: the states have 1
model h { state x; x' = 1; solve { t1 = 1; norm = per_element } }  # expect error[type]: gives one real
model i { state x; x' = 1; solve { t1 = 1; controller = short } }  # expect error[arguments]: prev_err
model j { state x; x' = 1; solve { t1 = 1; max_steps = 2.5 } }     # expect error[type]: `max_steps` is `int`
model k { state x; x' = 1; solve { t1 = 1; dt = 1; rtol = 1 } }    # expect warning[unused-key]: has no effect
