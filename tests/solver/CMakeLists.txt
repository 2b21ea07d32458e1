kernelc_add_test(solver
  SOURCES auto_method_test.cpp hard_cases_test.cpp kepler_test.cpp keys_test.cpp methods_test.cpp stiff_test.cpp
  LIBRARIES kernelc_test_models kernelc_kepler_orbit)

kernelc_add_test(events
  SOURCES actions_test.cpp awkward_events_test.cpp dense_output_test.cpp event_batches_test.cpp examples_test.cpp
    event_defaults_test.cpp queue_test.cpp records_test.cpp slope_conditions_test.cpp slopes_test.cpp roots_test.cpp sliding_test.cpp hard_events_test.cpp saved_values_test.cpp sensitivities_test.cpp stiffness_hint_test.cpp switches_test.cpp
  LIBRARIES kernelc_test_events)

kernelc_add_test(defaults
  SOURCES filling_test.cpp narrow_features_test.cpp random_features_test.cpp scales_test.cpp
  LIBRARIES kernelc_test_events)

kernelc_add_test(equations
  SOURCES constraints_test.cpp delays_test.cpp noise_test.cpp partials_test.cpp reactions_test.cpp steady_states_test.cpp
  LIBRARIES kernelc_test_events)

kernelc_add_test(large SOURCES large_models_test.cpp LIBRARIES kernelc_test_models)
