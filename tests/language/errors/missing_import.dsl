import "nowhere.dsl"               # expect error[import]: cannot read
