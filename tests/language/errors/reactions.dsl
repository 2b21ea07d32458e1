model sides {
  param k = 1
  state A = 1; state B; state u[3]
  reaction A + k -> B: k            # expect error[not-assignable]: stands only in the rate
  reaction A -> C: k                # expect error[unknown-name]: `C` is not declared
  reaction A -> 0: k                # expect error[type]: leave a side empty
  reaction A * 2 -> B: k            # expect error[type]: a sum of states
  reaction u -> B: k                # expect error[shape]: put the reaction in a `for`
  reaction u[3] -> B: k             # expect error[index]: 3
  reaction u[int(k)] -> B: k        # expect error[not-constant]: the index of a species
  reaction A -> B: u                # expect error[shape]: a rate
  if k > 1 { reaction A -> B: k }   # expect error[misplaced]: put the condition in the rate
  when A < 0 { reaction A -> B: k } # expect error[misplaced]: only among a model's equations
}

model spellings {
  state A = 1; state B
  reaction 2 A -> B: 1              # expect error[syntax]: a coefficient is written `2 * A`
  reaction A <-> B: 1               # expect error[syntax]: the net rate
  reaction A -> B                   # expect error[syntax]: expected `:`
  reaction -> : 1                   # expect error[syntax]: has no species
}

model twice {
  state A = 1
  reaction A -> : A
  A' = 1                            # expect error[duplicate-equation]: gets its equation from its reactions
}

model clauses {
  state x = 1
  param initial.x = 2               # expect error[misplaced]: beside a `let x`
  x' = -x
  when x < 0 after 1 after 2 { }    # expect error[syntax]: `after` is given twice
  when x < 0 after -1 { }           # expect error[range]: a delay must be 0 or more
  when x < 0 from 5 { }             # expect error[syntax]: add a guard
  when x < 0 priority [1, 2] { }    # expect error[shape]: a priority
  when x < 0 with y = x { y = 1 }   # expect error[not-assignable]: `y` cannot change
}

model moments {
  state x = 1
  x' = -x
  solve { saved = later }           # expect error[unknown-name]: there is no moment `later`
}
